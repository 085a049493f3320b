"""The MLflow UI, on loopback and opened at a useful view."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import webbrowser

from mlflow import MlflowClient

from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.pipeline.tracking.store import artifact_root, connect, explained
from sentiquant.pipeline.tracking.views import page
from sentiquant.pipeline.workspace.folder import Workspace, team_uri
from sentiquant.runtime.ports import LOOPBACK, require_free

_START_SECONDS = 120


def serve_ui(workspace: Workspace, port: int) -> None:
    client, team = connect(workspace), team_uri() or ""
    address = team.rstrip("/") if team.startswith("http") else f"http://{LOOPBACK}:{port}"
    with explained():
        pages = {name: f"{address}/{view}" for name, view in _views(client, workspace).items()}
    if team.startswith("http"):
        _announce(pages)
        return
    require_free(port)
    command = [sys.executable, "-m", "mlflow", "ui", "--host", LOOPBACK, "--port", str(port)]
    # One worker and no job runners: a sixth of the memory, and it starts five times sooner.
    command += ["--workers", "1", "--uvicorn-opts", "--log-level warning"]
    command += ["--default-artifact-root", artifact_root(workspace.home)]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": client.tracking_uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    threading.Thread(target=_announce_when_up, args=(port, pages), daemon=True).start()
    with subprocess.Popen(command, env=os.environ | settings) as server:
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        if server.wait() > 0:
            raise InputError("The MLflow UI stopped with an error; its own message is above.")


def _views(client: MlflowClient, workspace: Workspace) -> dict[str, str]:
    experiments = map(client.get_experiment_by_name, workspace.params.registered)
    views = {found.name: page(found.experiment_id) for found in experiments if found}
    return views or {"MLflow": ""}


def _announce_when_up(port: int, pages: dict[str, str]) -> None:
    for _ in range(_START_SECONDS * 5):
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                _announce(pages)
                say("Press Ctrl-C to stop.")
                return
        time.sleep(0.2)


def _announce(pages: dict[str, str]) -> None:
    for name, url in pages.items():
        say(f"{name}\n  {url}")
    if sys.stdout.isatty():
        webbrowser.open(next(iter(pages.values())))

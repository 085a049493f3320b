"""The real servers, on loopback, started as docs/how-to/cluster.md starts them."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import distributed
import pytest

from tests.workspaces import background, free_port, shell

PASSWORD = "hunter2"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def wait_for_port(port):
    for _ in range(300):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise TimeoutError(port)


@contextmanager
def running_cluster(folder):
    """Two workers, which nothing restarts."""
    folder.mkdir()
    port, loopback = free_port(), ["--host", "127.0.0.1", "--no-dashboard"]
    loopback += ["--dashboard-address", "127.0.0.1:0"]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*command):
            return stack.enter_context(background(folder, "dask", *command, *loopback, **QUIET))

        scheduler = start("scheduler", "--port", port)
        workers = {
            name: start("worker", address, "--nthreads", 1, "--no-nanny", "--name", name)
            for name in "ab"
        }
        wait_for_port(port)
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=60)

        def kill_a_busy_worker(after_tasks):
            def busy(dask_worker):
                state = dask_worker.state
                return state.executed_count >= after_tasks and state.executing and dask_worker.name

            deadline = time.monotonic() + 90
            while time.monotonic() < deadline:
                if name := next(filter(None, client.run(busy).values()), None):
                    return workers[name].kill()
                time.sleep(0.05)
            raise TimeoutError("no worker got that far")

        yield SimpleNamespace(
            address=address, client=client, scheduler=scheduler, kill=kill_a_busy_worker
        )


@pytest.fixture
def cluster(tmp_path):
    with running_cluster(tmp_path / "elsewhere") as running:
        yield running


@pytest.fixture
def postgres():
    """The URL of a server with the databases `optuna` and `mlflow`, less the database's name."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not any(found):
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(next(filter(None, found))).resolve().parent, free_port()
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if owner:
            shutil.chown(folder, **owner)
        options = ["-U", "team", "--pwfile", "password", "--auth", "scram-sha-256", "--no-sync"]
        shell(folder, programs / "initdb", "data", *options, **owner)
        control = [programs / "pg_ctl", "-D", "data", "-l", "log"]
        shell(folder, *control, "-o", f"-h 127.0.0.1 -p {port} -k ''", "start", **owner)
        url = f"postgresql://team:{PASSWORD}@127.0.0.1:{port}"
        try:
            for name in ("optuna", "mlflow"):
                shell(folder, programs / "createdb", f"--maintenance-db={url}/postgres", name)
            yield url
        finally:
            shell(folder, *control, "stop", "-m", "immediate", **owner)

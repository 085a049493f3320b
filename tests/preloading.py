"""A `sentiquant` command that starts at once, as a fork of a process that has done its imports.

Each stage of `dvc repro` is a process, and on a tiny workspace it spends most of its time importing
libraries. The fork takes the caller's arguments, folder, environment and streams, but no signals or
limits. A test of those, or of what is imported, runs the `INSTALLED` command.
"""

import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

INSTALLED = Path(sys.executable).with_name("sentiquant")
_SOCKET = "server"
_PRELOADED = """
    sentiquant.api sentiquant.cli sentiquant.pipeline.publishing.publisher
    sentiquant.pipeline.stages.report sentiquant.pipeline.stages.select
    sentiquant.pipeline.training.tuning matplotlib.backends.backend_agg pyarrow.dataset
    pyarrow.parquet sklearn.feature_extraction.text sklearn.feature_selection sklearn.svm
    mlflow.store.model_registry.sqlalchemy_store
"""
_COMMAND = f"""#!{sys.executable} -S
import json, os, socket, sys

request = json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode()
os.chdir(os.path.dirname(__file__))  # a socket's path must be short
with socket.socket(socket.AF_UNIX) as server:
    server.connect({_SOCKET!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(request + b"\\n")
    sys.exit(status[0] if (status := server.recv(1)) else "The preloaded command died.")
"""


@contextmanager
def preloaded_command(folder):
    """Puts the command into `folder`, where it works until the block ends."""
    command = folder / "sentiquant"
    command.write_text(_COMMAND)
    command.chmod(0o755)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", Path(__file__)], cwd=folder, **pipes) as server:
        assert server.stdout.readline() == b"ready\n"
        yield


def _serve():
    """Forks for each caller, until the tests close this process's input."""
    gc.disable()
    for module in _PRELOADED.split():
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no fork needs waiting for
    with socket.create_server(_SOCKET, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
            with listener.accept()[0] as caller:
                if not os.fork():
                    _run_for(caller)


def _run_for(caller):
    from sentiquant.cli import main

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(socket.recv_fds(caller, 1, 3)[1]):
        os.dup2(stream, number)
    sys.argv, folder, environment = json.loads(caller.makefile().readline())
    os.chdir(folder)
    os.environ.update(environment)
    status = 1
    try:
        main()
    except SystemExit as stopped:
        status = stopped.code or 0
    except BaseException:
        traceback.print_exc()
    sys.stdout.flush()
    caller.send(bytes([status]))
    os._exit(0)


if __name__ == "__main__":
    _serve()

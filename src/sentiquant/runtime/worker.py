"""What a Dask worker holds and runs."""

import pickle
import threading
from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from typing import Any

from distributed import WorkerPlugin, get_worker

from sentiquant.errors import InputError

SAME_RELEASE = "Install the same release of sentiquant, with the same extras, on every machine."
# liblinear and torch seed one generator for the whole process, so its threads take turns.
_ONE_AT_A_TIME = threading.Lock()


class JobPlugin(WorkerPlugin):
    """Holds a job on every worker, including any that joins or restarts later."""

    def __init__(self, job: Callable[..., Any]) -> None:
        self._packed, self._release = pickle.dumps(job), version("sentiquant")

    @cached_property
    def job(self) -> Callable[..., Any]:
        """The job, unpickled by the first task. At set-up its imports would stall the heartbeat."""
        if (own := version("sentiquant")) != self._release:
            raise InputError(f"A worker has sentiquant {own}, not {self._release}. {SAME_RELEASE}")
        return pickle.loads(self._packed)


def run_job(name: str, *arguments: Any) -> Any:
    with _ONE_AT_A_TIME:
        plugin = get_worker().plugins[name]
        assert isinstance(plugin, JobPlugin)
        return plugin.job(*arguments)

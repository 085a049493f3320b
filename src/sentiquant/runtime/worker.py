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


class Resident(WorkerPlugin):
    """The scheduler gives it to every worker, and to any that joins or restarts later."""

    def __init__(self, job: Callable[..., Any]) -> None:
        self._packed, self._release = pickle.dumps(job), version("sentiquant")

    @cached_property
    def job(self) -> Callable[..., Any]:
        """Unpacked by the first task: its imports would stall the worker's heartbeat."""
        if (own := version("sentiquant")) != self._release:
            raise InputError(f"A worker has sentiquant {own}, not {self._release}. {SAME_RELEASE}")
        return pickle.loads(self._packed)


def run_resident(name: str, *arguments: Any) -> Any:
    with _ONE_AT_A_TIME:
        resident = get_worker().plugins[name]
        assert isinstance(resident, Resident)
        return resident.job(*arguments)

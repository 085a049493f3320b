"""Running one job on many inputs: in this process, on local workers, or on a Dask cluster.

Results are taken in the order of the inputs, so they never depend on where a job ran.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from secrets import token_hex
from typing import Any, Generic, TypeVar

from sentiquant.console import say
from sentiquant.errors import InputError, require

R = TypeVar("R")

_SECONDS_TO_CONNECT = 4
_SECONDS_WITHOUT_WORKERS = 60
_DASK_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # No dashboard shows these checks, and by default they take much of the command's own time.
    "distributed.admin.system-monitor.interval": "30s",
    "distributed.admin.tick.interval": "2s",
    "distributed.admin.large-graph-warning-threshold": "1GB",  # a task carries its rows
    # By default a worker hands freed memory back at once, and spends a third of its time asking
    # for it again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**28,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}
_RESTART = "Check that it is up and that its address is right, then run the command again."


@dataclass(frozen=True)
class Pool(Generic[R]):
    """Runs one job on workers, or in this process if `workers` is 0."""

    submit: Callable[..., Callable[[], R]]  # gives a function that waits for the result
    workers: int = 0
    everywhere: Callable[[Callable[[], object]], dict[str, object]] | None = None

    def all_agree(self, probe: Callable[[], object]) -> bool:
        """Whether `probe` returns the same on every worker as here. False if it fails anywhere."""
        with suppress(Exception):
            return bool(self.everywhere and set(self.everywhere(probe).values()) == {probe()})
        return False

    def map(self, items: Iterable[Any]) -> Iterator[R]:
        """Yield `job(number, item)` for each item. Few run at a time, so memory stays flat."""
        waiting: deque[Callable[[], R]] = deque()
        for number, item in enumerate(items):
            waiting.append(self.submit(number, item))
            if len(waiting) > 3 * self.workers:
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


@contextmanager
def cluster(workers: int | None, scheduler: Any) -> Iterator[Any]:
    """Yield a scheduler for `pool`, starting any local workers, so that jobs can share them."""
    if workers and scheduler:
        raise InputError("Give --workers or --scheduler, not both.")
    if not (workers or scheduler):
        yield None
        return

    distributed = require("distributed", "cluster")
    import dask

    with dask.config.set(_DASK_SETTINGS), ExitStack() as stack:
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()  # Dask's loggers would print addresses and tracebacks
        yield stack.enter_context(_local_cluster(distributed, workers)) if workers else scheduler


@contextmanager
def pool(
    job: Callable[..., R], workers: int | None = None, scheduler: str | None = None
) -> Iterator[Pool[R]]:
    """Yield a pool that runs `job`. Each worker is sent it once, and lost tasks are rerun."""
    if not (workers or scheduler):
        yield Pool(lambda *arguments: partial(job, *arguments))
        return

    distributed = require("distributed", "cluster")
    from sentiquant.runtime.worker import SAME_RELEASE, JobPlugin, run_job

    with ExitStack() as stack:
        scheduler = stack.enter_context(cluster(workers, scheduler))
        client = stack.enter_context(_connect(distributed, scheduler))
        name = f"sentiquant-{token_hex(8)}"
        stack.callback(_unregister, client, name)
        try:
            with _explained(client):
                count = _wait_for_workers(client)
                client.register_plugin(JobPlugin(job), name=name)
        except (ImportError, AttributeError, RuntimeError) as error:
            raise InputError(
                f"The workers could not load the job ({error}). {SAME_RELEASE}"
            ) from error

        def submit(*arguments: Any) -> Callable[[], R]:
            with _explained(client):
                return partial(
                    _result, client, client.submit(run_job, name, *arguments, pure=False)
                )

        yield Pool(submit, count, client.run)


def _local_cluster(distributed: Any, workers: int) -> Any:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        security=True,  # or any user of this machine could run code in it
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )


def _connect(distributed: Any, scheduler: Any) -> Any:
    try:
        return distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(f"The Dask scheduler can't be reached. {_RESTART}") from None


def _wait_for_workers(client: Any) -> int:
    for second in range(_SECONDS_WITHOUT_WORKERS):
        if count := len(client.nthreads()):
            return count
        if second == 1:
            say("Waiting for a worker to join the scheduler")
        time.sleep(1)
    raise InputError("The scheduler has no workers. Start some with `dask worker`.")


def _result(client: Any, future: Any) -> Any:
    with _explained(client):
        while not future.done():
            with suppress(TimeoutError):
                return future.result(timeout=2)
            _wait_for_workers(client)
        return future.result()


@contextmanager
def _explained(client: Any) -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker:
        raise InputError(
            "One piece of the work killed several workers in turn. Give them more memory."
        ) from None
    except Exception as error:
        # A request that was under way fails before the client knows that it is cut off.
        cut_off = isinstance(error, CancelledError | CommClosedError | ConnectionError)
        if client.status == "running" and not cut_off:
            raise
        raise InputError(f"The connection to the Dask scheduler was lost. {_RESTART}") from None


def _unregister(client: Any, name: str) -> None:
    with suppress(Exception):  # if the scheduler has gone, so has the plugin
        if client.status == "running":
            client.unregister_worker_plugin(name)

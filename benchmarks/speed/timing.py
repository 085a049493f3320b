import time
from collections.abc import Callable

import numpy as np

Work = Callable[[], object]


def seconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(ours: Work, peer: Work, rounds: int) -> dict:
    """Medians of rounds taken in turns, so that whatever else the machine does slows both alike."""
    return ratio(*np.median([[seconds(ours), seconds(peer)] for _ in range(rounds)], axis=0))


def ratio(ours: float, peer: float) -> dict:
    timings = {"seconds": round(ours, 5), "peer_seconds": round(peer, 5)}
    return {"ratio": round(peer / ours, 2), **timings}

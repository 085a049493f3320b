"""Timing as on a processor that has AVX2, and neither AVX-512 nor VNNI."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

_LIMITS = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


def with_avx2_alone(measure: Callable[..., dict], *arguments: object) -> dict:
    """In a new process, as the libraries read their limits once."""
    with patch.dict(os.environ, _LIMITS), ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_limited, measure, *arguments).result()


def _limited(measure: Callable[..., dict], *arguments: object) -> dict:
    with patch("torch.cpu.get_capabilities", return_value={"avx2": True}):
        return measure(*arguments)

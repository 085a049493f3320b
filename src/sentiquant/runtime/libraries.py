"""The versions of the libraries that a model's scores can depend on."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

_LIBRARIES = (
    *("sentiquant", "numpy", "scipy", "pandas", "scikit-learn", "optuna"),
    *("gensim", "torch", "transformers", "tokenizers"),
)


@cache
def library_versions() -> dict[str, str]:
    """The versions of Python and of those libraries that are installed."""
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions

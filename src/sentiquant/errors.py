import importlib
from types import ModuleType

INSTALL_ENCODERS = (
    'the extra sentiquant[encoders]. In a checkout of sentiquant, run: pip install ".[encoders]"'
)


class InputError(ValueError):
    """A mistake that the user can put right. The message says where, what and how to fix it."""


def require_encoders(module: str) -> ModuleType:
    """Import a package of the `encoders` extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"This needs {module}, which comes with {INSTALL_ENCODERS}") from error

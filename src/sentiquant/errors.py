"""Errors that a user can fix, and helpers that word them."""

import importlib
import re
from types import ModuleType
from urllib.parse import urlsplit


class InputError(ValueError):
    """A mistake that the user can put right. The message says where, what and how to fix it."""


class NoWorkspaceError(InputError):
    """A command that needs a workspace was run outside one."""


class OffTheScaleError(InputError):
    """A label is not among the labels of an ordered scale."""


def how_to_install(extra: str) -> str:
    return (
        f'the extra sentiquant[{extra}]. In a checkout of sentiquant, run: pip install ".[{extra}]"'
    )


def require(module: str, extra: str) -> ModuleType:
    """Import a package that comes with an extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs {module}, which comes with {how_to_install(extra)}"
        ) from error


def without_address(message: str, url: str) -> str:
    """Remove a server's address and password from a message, which may end up in a log."""
    message = re.sub(r"\w+://[^/\s]+", "...", message)
    return message.replace(host, "...") if (host := urlsplit(url).hostname) else message

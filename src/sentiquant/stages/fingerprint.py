"""A hash of the code that a module runs, blind to comments, docstrings and layout."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from sentiquant.storage import checksum, digest

_PACKAGE = Path(__file__).parents[1]
# These can't change a result, or do so only through the settings that a recipe lists.
_IGNORED = ("console", "errors", "workspace")
# The registry imports every model; a recipe names the one that it uses.
_NOT_FOLLOWED = "sentiquant.models.families"


@cache
def fingerprint(modules: frozenset[str]) -> str:
    hashes: dict[str, str] = {}
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        hashes[module], imports = _read(module)
        if module != _NOT_FOLLOWED:
            waiting |= imports - hashes.keys()
    return digest(hashes)


@cache
def _read(module: str) -> tuple[str, set[str]]:
    path = _path(module)
    tree = ast.parse(path.read_bytes())
    templates = [checksum(file) for file in sorted(path.parent.glob("templates/*"))]
    imports = {
        name
        for name in _imported(tree)
        if name.startswith("sentiquant.")
        and name.split(".")[1] not in _IGNORED
        and _path(name).is_file()
    }
    return digest(_outline(tree), templates), imports


def _path(module: str) -> Path:
    return _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _outline(node: Any) -> Any:
    """Like `ast.dump`, but without the empty fields that differ between Python versions."""
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.AST):
        fields = {name: _outline(v) for name, v in ast.iter_fields(node) if v not in (None, [])}
        return [type(node).__name__, fields]
    return repr(node)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

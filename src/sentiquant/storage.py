"""Components on disk, as JSON and safetensors, so that loading one runs no code.

A component is a dataclass. Its fields and its fitted attributes (`coef_`) are stored under their
names, and its class under the class's name: all three are part of the format. To change one,
add a migration to `migrations.py`.
"""

import dataclasses
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from sentiquant.errors import InputError
from sentiquant.migrations import Stored, migrate

FORMAT_VERSION = 1
MANIFEST, STRUCTURE, ARRAYS = "manifest.json", "structure.json", "arrays.safetensors"


def save(component: Any, folder: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / STRUCTURE).write_text(json.dumps(_flatten(component, arrays)))
    (folder / ARRAYS).write_bytes(safetensors.numpy.save(arrays))
    checksums = {name: checksum(folder / name) for name in (STRUCTURE, ARRAYS)}
    write_json({"format": FORMAT_VERSION, "sha256": checksums}, folder / MANIFEST)


def load(folder: Path, classes: Iterable[type], name: str = "") -> Any:
    """Rebuild a component from `classes` alone, after migrating what an earlier release stored.

    An error calls it by `name`, or else by its folder.
    """
    where = name or str(folder)
    _verify(folder, where)
    arrays = safetensors.numpy.load_file(folder / ARRAYS)
    stored = _unflatten(read_json(folder / STRUCTURE), arrays)
    return _build(stored, {cls.__name__: cls for cls in classes}, where)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*values: Any) -> str:
    """A short, stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(component: Any) -> str:
    """A hash that is equal for two components that would be saved alike."""
    arrays: dict[str, np.ndarray] = {}
    return digest(_flatten(component, arrays), array_digest(*arrays.values()))


def array_digest(*arrays: np.ndarray) -> str:
    sha = hashlib.sha256()
    for array in arrays:
        sha.update(repr(array.shape).encode() + array.tobytes())
    return sha.hexdigest()[:16]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(value: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _flatten(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        key = str(len(arrays))
        arrays[key] = np.ascontiguousarray(value)
        return {"array": key}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {"items": {name: _flatten(item, arrays) for name, item in value.items()}}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else _flatten(item, arrays) for item in value]
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        fitted = {name: item for name, item in vars(value).items() if name.endswith("_")}
        return {
            "class": type(value).__name__,
            "fields": _flatten(fields, arrays),
            "fitted": _flatten(fitted, arrays),
        }
    return value


def _unflatten(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Plain values, with a migrated `Stored` for each component."""
    match node:
        case {"array": key}:
            return arrays[key]
        case {"items": items}:
            return {name: _unflatten(value, arrays) for name, value in items.items()}
        case {"class": name, "fields": fields, "fitted": fitted}:
            return migrate(Stored(name, _unflatten(fields, arrays), _unflatten(fitted, arrays)))
        case list():
            return [item if isinstance(item, str) else _unflatten(item, arrays) for item in node]
    return node


def _build(value: Any, known: dict[str, type], where: str) -> Any:
    match value:
        case Stored(name) if name not in known:
            raise InputError(f"{where} holds a {name}, which is unknown. Upgrade sentiquant.")
        case Stored(name, fields, fitted):
            _refuse_unknown_fields(known[name], fields, where)
            component = known[name](**_build(fields, known, where))
            vars(component).update(_build(fitted, known, where))
            return component
        case dict():
            return {name: _build(item, known, where) for name, item in value.items()}
        case list():
            return [item if isinstance(item, str) else _build(item, known, where) for item in value]
    return value


def _refuse_unknown_fields(cls: type, stored: Iterable[str], where: str) -> None:
    if unknown := set(stored) - {field.name for field in dataclasses.fields(cls)}:
        raise InputError(
            f"{where} holds a {cls.__name__} with `{min(unknown)}`, which only a newer release "
            "knows. Upgrade sentiquant."
        )


def _verify(folder: Path, where: str) -> None:
    try:
        manifest = read_json(folder / MANIFEST)
        if manifest["format"] <= FORMAT_VERSION:
            for name in (STRUCTURE, ARRAYS):
                if checksum(folder / name) != manifest["sha256"][name]:
                    raise ValueError(f"{name} does not match its checksum")
            return
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{where} is not a saved model, or is damaged ({error}). Restore it or train it again."
        ) from error
    raise InputError(
        f"{where} has format {manifest['format']}, from a newer release; this one reads up to "
        f"format {FORMAT_VERSION}. Upgrade sentiquant."
    )

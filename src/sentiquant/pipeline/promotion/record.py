"""`promotions.json`: every decision about a champion, in a file that git can track."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic

FILE = "promotions.json"
FORMAT_VERSION = 1

Action = Literal["first", "promoted", "forced", "rolled back", "moved by hand", "refused"]


class Event(BaseModel):
    """One decision. It names a model by its files' hash, as a rebuilt registry renumbers."""

    time: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    who: str
    action: Action
    model: str | None  # None when the alias was removed
    version: int | None
    system: str | None = None
    commit: str | None = None
    previous: str | None = None
    reason: str | None = None
    evidence: dict[str, Any] | None = None


class _Header(BaseModel):
    format: int = FORMAT_VERSION


class _Record(_Header):
    models: dict[str, list[Event]] = {}


def read_events(path: Path, name: str) -> list[Event]:
    return _read(path).models.get(name, [])


def append_event(path: Path, name: str, event: Event) -> None:
    record = _read(path)
    record.models.setdefault(name, []).append(event)
    with atomic(path) as draft:
        draft.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")


def succession(events: list[Event]) -> list[str | None]:
    """The champions that a rollback can return to, oldest first, and then the present one."""
    line: list[str | None] = []
    for event in events:
        if event.action == "rolled back":
            while line and line.pop() != event.model:
                pass
        elif event.action == "refused":
            continue
        elif event.previous and line[-1:] != [event.previous]:
            line.append(event.previous)
        line.append(event.model)
    return line


def _read(path: Path) -> _Record:
    if not path.exists():
        return _Record()
    stored = path.read_bytes()
    try:
        if _Header.model_validate_json(stored).format > FORMAT_VERSION:
            raise InputError(f"{path} is from a newer release. Upgrade sentiquant.")
        return _Record.model_validate_json(stored)
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged ({error.errors()[0]['msg']}). Resolve any merge conflict in it, "
            f"or restore it with `git checkout {FILE}`."
        ) from error

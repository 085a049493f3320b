"""`promotions.json`: every decision about a champion, in a file that git can track."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic

FILE = "promotions.json"
FORMAT_VERSION = 1

Action = Literal["first", "promoted", "forced", "rolled back", "moved by hand", "refused"]


class Holder(NamedTuple):
    """A champion. The number tells a version from its copies, which have the same model."""

    model: str
    number: int | None = None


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

    @property
    def holder(self) -> Holder | None:
        return Holder(self.model, self.version) if self.model else None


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


def succession(events: list[Event]) -> list[Holder | None]:
    """The champions that a rollback can return to, oldest first, and then the present one."""
    line: list[Holder | None] = []
    for event in events:
        if event.action == "refused":
            continue
        follows_on = bool(line) and model_of(line[-1]) == event.previous
        if event.action == "rolled back":
            if follows_on:
                line.pop()  # first, as it may be a copy of the one that is restored
            while line and model_of(line.pop()) != event.model:
                pass
        elif event.previous and not follows_on:
            line.append(Holder(event.previous))
        line.append(event.holder)
    return line


def model_of(holder: Holder | None) -> str | None:
    return holder.model if holder else None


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

"""Moving the `champion` alias, and keeping the registry and the record in step.

Two tags on the registered model tell apart the ways in which they can come to differ. `_SEEN` is
the champion as last recorded here, so any other alias was moved by hand. `_PENDING` is the event
about to happen, so a change that was killed halfway is finished and not mistaken for one by hand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from filelock import FileLock

from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.pipeline.promotion.record import (
    FILE,
    Action,
    Event,
    append_event,
    read_events,
    succession,
)
from sentiquant.pipeline.tracking.store import explained
from sentiquant.pipeline.tracking.versions import CHAMPION, Version, Versions
from sentiquant.pipeline.workspace import git
from sentiquant.pipeline.workspace.folder import Workspace

_SEEN, _PENDING, _NOBODY = "sentiquant.champion", "sentiquant.pending", "none"


class ChampionStatus(NamedTuple):
    sentence: str
    next_command: str


class Champions:
    def __init__(self, workspace: Workspace, versions: Versions, name: str) -> None:
        self.home, self.versions, self.name = workspace.home, versions, name
        self._theme_task = workspace.params.theme_task(name)

    @contextmanager
    def locked(self, timeout: float = -1) -> Iterator[None]:
        """Hold the lock on promotions, which every method that changes something needs."""
        with FileLock(self.home / "mlflow.db.promoting", timeout), explained():
            self._reconcile()
            yield

    @property
    def current(self) -> Version | None:
        return self.versions.with_alias(self.name, CHAMPION)

    @property
    def events(self) -> list[Event]:
        return read_events(self.home / FILE, self.name)

    @property
    def recorded(self) -> str | None:
        line = succession(self.events)
        return line[-1] if line else None

    def notice(self) -> None:
        """Record an alias that was moved by hand, without waiting for the lock or failing."""
        registered = self.versions.registered(self.name)
        if not registered or _PENDING in registered.tags:
            return
        current = self.current
        if registered.tags.get(_SEEN, _NOBODY) == (current.model if current else _NOBODY):
            return
        try:
            with self.locked(timeout=0):
                pass
        except (InputError, OSError) as error:
            say(f"The champion of {self.name} was moved by hand, which is not recorded: {error}")

    def settle(self, challenger: Version, beats_baseline: bool) -> ChampionStatus:
        """Name a first champion if there is none. `dvc repro` never replaces one."""
        name, recorded = self.name, self.recorded
        was_judged = any(event.model == challenger.model for event in self.events)
        if not self.current:
            if recorded and (version := self.versions.with_model(name, recorded)):
                self._point_at(version)
                say(f"{name}: {version} is champion again, as {FILE} records")
            elif recorded:
                return ChampionStatus(
                    f"no champion. {self.not_at_hand(recorded)}", f"sentiquant history {name}"
                )
            elif succession(self.events) or was_judged:
                return ChampionStatus(
                    "no champion; its history shows why", f"sentiquant history {name}"
                )
            elif beats_baseline:
                basis = {"basis": "beat the baseline in validation"}
                self.change("first", challenger, evidence=basis)
                say(f"{name}: {challenger} is the first champion")
            else:
                why = "no champion, because no model beats the baseline in validation"
                return ChampionStatus(why, "sentiquant add FILE, with more labelled rows")
        return self._status_with_champion(challenger, was_judged)

    def change(self, action: Action, version: Version, **more: Any) -> None:
        event = self._event(action, version, **more)
        self._tag(_PENDING, event.model_dump_json())
        self.versions.set_alias(version, CHAMPION)
        try:
            append_event(self.home / FILE, self.name, event)
        except (OSError, InputError):
            self._undo(event.previous)
            raise
        self._reconcile()

    def refuse(self, version: Version, **more: Any) -> None:
        append_event(self.home / FILE, self.name, self._event("refused", version, **more))

    def roll_back(self) -> Version:
        current = self.current
        earlier = [model for model in succession(self.events) if model]
        while current and earlier[-1:] == [current.model]:
            earlier.pop()
        if not current and self.recorded:
            earlier.pop()
        if not earlier:
            raise InputError(f"{self.name} has no earlier champion to go back to.")
        if not (version := self.versions.with_model(self.name, earlier[-1])):
            raise InputError(self.not_at_hand(earlier[-1]))
        self.versions.load(version)
        self.change("rolled back", version)
        return version

    def not_at_hand(self, model: str) -> str:
        event = next((e for e in reversed(self.events) if e.model == model), None)
        origin = ""
        if event and event.commit:
            origin = f", a {event.system} from commit {event.commit[:12]},"
        return (
            f"The recorded model {model}{origin} is not in this registry. To bring it back, "
            "restore the params.yaml, dvc.lock and data that made it, and run `dvc checkout` and "
            "`dvc repro`. Or choose another with `sentiquant promote --force --reason TEXT`."
        )

    def _status_with_champion(self, challenger: Version, was_judged: bool) -> ChampionStatus:
        name, champion, recorded = self.name, self.current, self.recorded
        assert champion
        if champion.model != recorded:
            return ChampionStatus(
                f"{FILE} names another champion, {recorded}, but {champion} stays",
                f"sentiquant promote {name} --version N --force --reason TEXT, to follow the file",
            )
        if champion.model == challenger.model:
            use = f"sentiquant quantify FILE --model {name}"
            if self._theme_task:
                use = f"sentiquant themes FILE --model {self._theme_task.whole_text}"
            return ChampionStatus(f"the challenger is the champion, {name}/{champion.number}", use)
        command = f"sentiquant promote {name}"
        if was_judged:
            command += " --on FILE, with freshly labelled rows"
        sentence = f"the champion is {name}/{champion.number}"
        return ChampionStatus(
            f"{sentence}, and the challenger is {name}/{challenger.number}", command
        )

    def _reconcile(self) -> None:
        if not (registered := self.versions.registered(self.name)):
            return
        tags, current = dict(registered.tags), self.current
        model = current.model if current else None
        if _PENDING in tags:
            event = Event.model_validate_json(tags[_PENDING])
            if event.model == model and event not in self.events:
                append_event(self.home / FILE, self.name, event)
            self.versions.client.delete_registered_model_tag(self.name, _PENDING)
        seen = tags.get(_SEEN, _NOBODY)
        if seen != (model or _NOBODY):
            if model != self.recorded:
                event = self._event("moved by hand", current)
                previous = None if seen == _NOBODY else seen
                by_hand = event.model_copy(update={"who": "unknown", "previous": previous})
                append_event(self.home / FILE, self.name, by_hand)
            self._tag(_SEEN, model or _NOBODY)

    def _event(self, action: Action, version: Version | None, **more: Any) -> Event:
        current, facts = self.current, version.facts if version else {}
        return Event(
            who=git.user(self.home),
            action=action,
            model=version.model if version else None,
            version=version.number if version else None,
            system=facts.get("system"),
            commit=facts.get("commit"),
            previous=current.model if current else None,
            **more,
        )

    def _undo(self, previous: str | None) -> None:
        if version := self.versions.with_model(self.name, previous):
            self._point_at(version)
        else:
            self.versions.client.delete_registered_model_alias(self.name, CHAMPION)

    def _point_at(self, version: Version) -> None:
        self.versions.set_alias(version, CHAMPION)
        self._tag(_SEEN, version.model)

    def _tag(self, key: str, value: str) -> None:
        self.versions.client.set_registered_model_tag(self.name, key, value)

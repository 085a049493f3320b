"""Moving the `champion` alias, and keeping the registry and the record in step.

Two tags on the registered model tell apart the ways in which they can come to differ. `_SEEN` is
the champion as last recorded here, so any other alias was moved by hand. `_PENDING` is the event
about to happen, so a change that was killed halfway is finished and not mistaken for one by hand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from filelock import FileLock

from sentiquant.console import listed, say
from sentiquant.errors import InputError
from sentiquant.pipeline.promotion import by_hand
from sentiquant.pipeline.promotion.record import (
    FILE,
    Action,
    Event,
    Holder,
    append_event,
    model_of,
    read_events,
    succession,
)
from sentiquant.pipeline.tracking.description import link_champion
from sentiquant.pipeline.tracking.store import explained
from sentiquant.pipeline.tracking.versions import CHAMPION, UNHASHED, Version, Versions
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
    def recorded(self) -> Holder | None:
        line = succession(self.events)
        return line[-1] if line else None

    def notice(self) -> None:
        """Record an alias that was moved by hand, without waiting for the lock or failing."""
        registered = self.versions.registered(self.name)
        if not registered or _PENDING in registered.tags:
            return
        if self._seen(registered.tags) == _holder(self.current):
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
            if recorded and (version := self._find(recorded)):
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
        event, previous = self._event(action, version, **more), self.current
        self._tag(_PENDING, event.model_dump_json())
        self.versions.set_alias(version, CHAMPION)
        try:
            append_event(self.home / FILE, self.name, event)
        except (OSError, InputError):
            self._undo(previous)
            raise
        self._reconcile()

    def refuse(self, version: Version, **more: Any) -> None:
        append_event(self.home / FILE, self.name, self._event("refused", version, **more))

    def roll_back(self) -> Version:
        """Restore the latest of the earlier champions that the registry still has."""
        current, line = self.current, succession(self.events)
        if not current and self.recorded:
            line.pop()
        missing: list[Holder] = []
        for holder in filter(None, reversed(line)):
            if not (version := self._find(holder)):
                missing.append(holder)
            elif version != current:
                self.versions.load(version)
                self.change("rolled back", version)
                for skipped in dict.fromkeys(missing):
                    say(f"Skipped {self._describe(skipped)}, which is not in this registry.")
                return version
        if missing:
            raise InputError(self.not_at_hand(missing[0], then=f"sentiquant rollback {self.name}"))
        raise InputError(f"{self.name} has no earlier champion to go back to.")

    def not_at_hand(self, holder: Holder, then: str = "") -> str:
        """What to do about a champion that the registry lacks. `then` crowns it once it is back."""
        sentences = [f"The recorded champion, {self._describe(holder)}, is not in this registry."]
        if not holder.model.startswith(UNHASHED):
            commands = filter(None, ["dvc checkout", "dvc repro", then])
            sentences.append(
                "To bring it back, restore the params.yaml, dvc.lock and data that made it, if "
                f"they have changed. Then run {listed([f'`{each}`' for each in commands])}."
            )
        others = [each for each in self.versions.of(self.name) if CHAMPION not in each.aliases]
        if others:
            command = f"sentiquant promote {self.name} --version {others[-1].number}"
            sentences.append(f"To choose another, run `{command} --force --reason TEXT`.")
        return " ".join(sentences)

    def _find(self, holder: Holder) -> Version | None:
        return self.versions.with_model(self.name, holder.model, holder.number)

    def _describe(self, holder: Holder) -> str:
        event = next((each for each in reversed(self.events) if each.holder == holder), None)
        if not event:
            return f"the model {holder.model}"
        facts = [event.system, event.model, event.commit and f"from commit {event.commit[:12]}"]
        return f"version {event.version} ({', '.join(filter(None, facts))})"

    def _status_with_champion(self, challenger: Version, was_judged: bool) -> ChampionStatus:
        name, champion, recorded = self.name, self.current, model_of(self.recorded)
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
        if _PENDING in tags:
            event = Event.model_validate_json(tags[_PENDING])
            if event.holder == _holder(current) and event not in self.events:
                append_event(self.home / FILE, self.name, event)
            self.versions.client.delete_registered_model_tag(self.name, _PENDING)
        if (seen := self._seen(tags)) != _holder(current):
            if by_hand.is_unrecorded(seen, _holder(current), self.recorded):
                self._record_move(seen, current)
            self._mark_seen(current)

    def _seen(self, tags: dict[str, str]) -> Holder | None:
        if (tag := tags.get(_SEEN, _NOBODY)) == _NOBODY:
            return None
        model, _, number = tag.partition("/")
        if number:
            return Holder(model, int(number))
        return _holder(self._find(Holder(model))) or Holder(model)  # an earlier release's tag

    def _record_move(self, seen: Holder | None, current: Version | None) -> None:
        last = seen or next(filter(None, reversed(succession(self.events))), None)
        remark = by_hand.remark(self.versions, self.name, last, current) if last else None
        event = self._event("moved by hand", current, reason=remark)
        event = event.model_copy(update={"who": "unknown", "previous": model_of(seen)})
        append_event(self.home / FILE, self.name, event)
        if remark:
            say(f"The champion of {self.name} was changed by hand: {remark}.")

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

    def _undo(self, version: Version | None) -> None:
        if version:
            self._point_at(version)
        else:
            self.versions.client.delete_registered_model_alias(self.name, CHAMPION)

    def _point_at(self, version: Version) -> None:
        self.versions.set_alias(version, CHAMPION)
        self._mark_seen(version)

    def _mark_seen(self, champion: Version | None) -> None:
        link_champion(self.versions.client, self.name, champion.number if champion else None)
        self._tag(_SEEN, f"{champion.model}/{champion.number}" if champion else _NOBODY)

    def _tag(self, key: str, value: str) -> None:
        self.versions.client.set_registered_model_tag(self.name, key, value)


def _holder(version: Version | None) -> Holder | None:
    return Holder(version.model, version.number) if version else None

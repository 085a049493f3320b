"""A sheet on disk that labels are saved to, while other tabs and programs may change it."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from filelock import FileLock

from sentiquant.analysis.audit.ids import tidy_ids
from sentiquant.analysis.audit.sheet import ID, LABEL, Sheet, as_on_the_scale, read_draws
from sentiquant.analysis.themes.columns import theme_column
from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic
from sentiquant.files.cells import as_text
from sentiquant.files.editing import cell_editor, with_values
from sentiquant.files.header import find_column
from sentiquant.files.places import Place
from sentiquant.scales import Scale
from sentiquant.storage import digest

_EDIT_FORMAT = 2  # raise it when `Edit` changes, as browsers store those that wait

# A row's filled cells, under `label` and `theme: NAME`, spelt as the scale spells them.
Answer = dict[str, str]


@dataclass(frozen=True)
class Edit:
    id: str
    answer: Answer
    replaces: list[Answer]  # what the labeller saw in its row, or put there


class LiveSheet:
    """A row's label and its themes are saved, refused or lost together. One thread at a time."""

    def __init__(self, path: Path, scale: Scale, text: str, aspect: str | None) -> None:
        self.path, self.scale = path, scale
        whose = digest(str(path.resolve()), str(Path.home()))
        # A page's waiting labels are for this key alone.
        self.key = digest(whose, str(scale), _EDIT_FORMAT)
        self.outside_edits = -1
        self._columns = {"text": text, "aspect": aspect}
        self._content = b""
        self._given: dict[str, Answer] = {}
        self._replaced: dict[str, list[Answer]] = {}  # what those rows held before
        self._lock = FileLock(Path(tempfile.gettempdir(), f"sentiquant-{whose}.lock"))
        self.refresh()

    @property
    def answers(self) -> list[Answer]:
        """That of each of `rows`."""
        return list(self._answers.values())

    @property
    def labels(self) -> list[str]:
        """That of each of `rows`, or "" if it has none."""
        return [answer.get(LABEL, "") for answer in self.answers]

    @property
    def lost(self) -> dict[str, Answer]:
        """The answers that were saved here, and that another program's older copy has undone."""
        return {
            id: answer
            for id, answer in self._given.items()
            if (now := self._answers.get(id)) != answer and now in self._replaced[id]
        }

    @property
    def is_open_elsewhere(self) -> bool:
        """Whether Excel or LibreOffice has left its lock file beside the sheet."""
        names = (f"~${self.path.name}", f".~lock.{self.path.name}#")
        return any(self.path.with_name(name).exists() for name in names)

    def refresh(self) -> None:
        content = self.path.read_bytes()
        if content != self._content:
            self._load()
            self._content = content
            self.outside_edits += 1

    def save(self, changes: Sequence[Edit]) -> list[str]:
        """Return the ids of the changes that are refused, as their rows have changed meanwhile."""
        given = [self._spelt(change.answer) for change in changes]
        with self._lock:
            self.refresh()
            accepted = {
                change.id: answer
                for change, answer in zip(changes, given, strict=True)
                if LABEL in answer
                and answer.keys() <= self._answer_columns.keys()
                and self._answers.get(change.id) in (*change.replaces, answer)
            }
            for id in accepted:
                self._replaced.setdefault(id, [{}]).append(self._answers[id])
            if new := {id: each for id, each in accepted.items() if each != self._answers[id]}:
                self._write(new)
        self._given |= accepted
        return [change.id for change in changes if change.id not in accepted]

    def _load(self) -> None:
        sheet = Sheet.read(self.path)
        draws = read_draws([sheet], self.scale)  # refuses what `quantify` would
        drawn = pd.concat([draw.rows["row"] for draw in draws])
        shown = sheet.table[sheet.table.index.isin(drawn)]
        columns = {
            role: as_text(shown[find_column(shown.columns, name)]) if name else ""
            for role, name in self._columns.items()
        }
        themes = sheet.theme_columns
        answer_columns = {LABEL: find_column(shown.columns, LABEL)}
        answer_columns |= {theme_column(name): column for name, column in themes.items()}
        answers: dict[int, Answer] = {row: {} for row in shown.index}
        for key, column in answer_columns.items():
            where = f"{self.path}, column {column!r}"
            for row, label in as_on_the_scale(as_text(shown[column]), self.scale, where).items():
                answers[row][key] = self._as_shown(label)

        self._editor = cell_editor(Place.of(self.path), [ID, LABEL])
        self.sheet, self._ids = sheet, tidy_ids(sheet.ids)
        self.themes, self._answer_columns = list(themes), answer_columns
        self.rows = pd.DataFrame({"id": self._ids[shown.index], **columns})
        self.layout_mark = digest(self.rows["id"].tolist(), self.themes)
        self._answers = dict(zip(self.rows["id"], answers.values(), strict=True))

    def _write(self, answers: dict[str, Answer]) -> None:
        values = {
            row: self._changed_cells(self._answers[id], answers[id])
            for row, id in self._ids[self._ids.isin(answers)].items()
        }
        with atomic(self.path) as draft:
            self._editor(self._content, self.sheet.table, values, draft)
            content = draft.read_bytes()
            if self.path.read_bytes() != self._content:
                raise InputError(f"{self.path} is being saved by another program.")
        self._content = content
        self._answers |= answers
        self.sheet = self.sheet._replace(table=with_values(self.sheet.table, values))

    def _changed_cells(self, old: Answer, new: Answer) -> dict[str, str | float]:
        """By the sheet's own names. A number is stored as one, as if it had been typed."""
        cells = dict.fromkeys(old, "") | self._on_the_scale(new).to_dict()
        changed = [key for key in cells if old.get(key) != new.get(key)]
        return {self._answer_columns[key]: cells[key] for key in changed}

    def _spelt(self, answer: Answer) -> Answer:
        return {key: self._as_shown(label) for key, label in self._on_the_scale(answer).items()}

    def _on_the_scale(self, answer: Answer) -> pd.Series:
        return as_on_the_scale(pd.Series(answer, dtype="str"), self.scale, str(self.path))

    def _as_shown(self, label: object) -> str:
        is_a_score = not self.scale.ordered and isinstance(label, float)
        return f"{label:.12g}" if is_a_score else str(label)

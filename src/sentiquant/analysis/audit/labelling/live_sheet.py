"""A sheet on disk that labels are saved to, while other tabs and programs may change it."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock

from sentiquant.analysis.audit.ids import tidy_ids
from sentiquant.analysis.audit.sheet import (
    CANT_TELL,
    ID,
    LABEL,
    Sheet,
    parse_audit_labels,
    read_draws,
)
from sentiquant.errors import InputError
from sentiquant.files.atomic import atomic
from sentiquant.files.cells import as_text
from sentiquant.files.editing import column_editor
from sentiquant.files.places import Place
from sentiquant.files.reading import find_column
from sentiquant.scales import Scale
from sentiquant.storage import digest


@dataclass(frozen=True)
class Edit:
    id: str
    label: str
    replaces: list[str]  # what the labeller saw in its cell, or put there


class LiveSheet:
    """Labels are spelt as the scale spells them, and an empty one is "". One thread at a time."""

    def __init__(self, path: Path, scale: Scale, text: str, aspect: str | None) -> None:
        self.path, self.scale = path, scale
        whose = digest(str(path.resolve()), str(Path.home()))
        self.key = digest(whose, str(scale))  # a page's waiting labels are for this alone
        self.outside_edits = -1
        self._columns = {"text": text, "aspect": aspect}
        self._content = b""
        self._given: dict[str, str] = {}
        self._replaced: dict[str, set[str]] = {}  # what those rows held before
        self._lock = FileLock(Path(tempfile.gettempdir(), f"sentiquant-{whose}.lock"))
        self.refresh()

    @property
    def labels(self) -> list[str]:
        """The label of each of `rows`."""
        return list(self._labels.values())

    @property
    def lost(self) -> dict[str, str]:
        """The labels that were saved here, and that another program's older copy has undone."""
        return {
            id: label
            for id, label in self._given.items()
            if self._labels.get(id) in self._replaced[id] - {label}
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
        labels = self._spelt(pd.Series([change.label for change in changes], dtype="str"))
        with self._lock:
            self.refresh()
            accepted = {
                change.id: label
                for change, label in zip(changes, labels, strict=True)
                if label and self._labels.get(change.id) in (*change.replaces, label)
            }
            for id in accepted:
                self._replaced.setdefault(id, {""}).add(self._labels[id])
            if new := {id: label for id, label in accepted.items() if label != self._labels[id]}:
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
        self._label_column = find_column(shown.columns, LABEL)
        self._editor = column_editor(Place.of(self.path), self._label_column, [ID, LABEL])
        self.sheet, self._ids = sheet, tidy_ids(sheet.ids)
        self.rows = pd.DataFrame({"id": self._ids[shown.index], **columns})
        self.rows_mark = digest(self.rows["id"].tolist())
        labels = self._spelt(sheet.labels[shown.index])
        self._labels = dict(zip(self.rows["id"], labels, strict=True))

    def _write(self, labels: dict[str, str]) -> None:
        by_row = self._ids[self._ids.isin(labels)].map(labels)
        values = {row: self._cell(label) for row, label in by_row.items()}
        with atomic(self.path) as draft:
            self._editor(self._content, self.sheet.table, values, draft)
            content = draft.read_bytes()
            if self.path.read_bytes() != self._content:
                raise InputError(f"{self.path} is being saved by another program.")
        self._content = content
        self._labels |= labels
        cells = self.sheet.labels
        cells[by_row.index] = by_row
        self.sheet = self.sheet._replace(
            table=self.sheet.table.assign(**{self._label_column: cells})
        )

    def _spelt(self, cells: pd.Series) -> list[str]:
        y = parse_audit_labels(cells, self.scale, str(self.path))
        decided = ~np.isnan(y)
        labels = np.where(cells.str.strip() == "", "", CANT_TELL).astype(object)
        if self.scale.ordered:
            labels[decided] = [str(self.scale.labels[int(rank)]) for rank in y[decided]]
        else:
            labels[decided] = [f"{value:.12g}" for value in y[decided]]
        return labels.tolist()

    def _cell(self, label: str) -> str | float:
        """A number is stored as one, as if it had been typed."""
        if self.scale.ordered or label == CANT_TELL:
            return next((own for own in self.scale.labels if str(own) == label), label)
        return float(label)

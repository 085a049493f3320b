"""A seeded random sample of a file's rows, for a person to label."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import Design, TextCount, row_marks, write_ids
from sentiquant.analysis.audit.labels import within
from sentiquant.analysis.audit.lottery import Lottery
from sentiquant.analysis.audit.matching import match_all, without
from sentiquant.analysis.audit.searching import SameTexts
from sentiquant.analysis.audit.sheet import ID, LABEL, Sheet, read_draws
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.reader import Chunk, Reader, free_name
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.column_scale import asked_scale
from sentiquant.data.rows import one_spelling_each
from sentiquant.errors import InputError
from sentiquant.files.reading import find_column
from sentiquant.files.source import Table
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling
from sentiquant.storage import digest

_A_FEW = 0.1  # of the new rows; so many may lie among the old ones, and be left unaudited


class Drawn(NamedTuple):
    sheet: pd.DataFrame
    scale: Scale | None  # that its labels are to be on, if it is known
    notes: list[Note]


class Seen(NamedTuple):
    """The rows that the file had when earlier sheets were drawn."""

    spans: tuple[range, ...] = ()
    file_mark: str = ""  # of the latest


def draw_sheet(
    request: Request, table: Table, reader: Reader, model: Description | None, seen: Seen
) -> Drawn:
    """Draw among the rows that no earlier sheet has seen, and that the model didn't train on."""
    draw = _Drawing(Lottery.of(request), model, reader, request.by, seen)
    for part in table.chunks([*reader.needed_columns(request.by), *filter(None, [request.column])]):
        draw.add(reader.without_where.read(part))
    return draw.sheet(request.column, model.scale if model else asked_scale(request))


def seen_by(sheets: Sequence[Sheet], found: SameTexts, table_name: str) -> Seen:
    matches = match_all(read_draws(sheets), found, table_name)
    whole = range(found.all_texts.rows)
    new = without(whole, [each.seen for each in matches])
    latest = max(matches, key=lambda each: (len(each.seen), -each.mixed_in))
    has_changed = latest.draw.file_mark != found.all_texts.file_mark
    if has_changed and latest.mixed_in > _A_FEW * sum(map(len, new)):
        raise InputError(
            f"{table_name}: its new rows lie among those that {latest.draw.name} was drawn from, "
            "and can't be told apart. Keep the file in the order in which its rows came. Or drop "
            "--after: a sheet of the whole file can be used together with the old one."
        )
    if not new:
        raise InputError(
            f"{table_name}: no row is newer than {latest.draw.name}. For more labels on the "
            "same rows, drop --after and give another --seed."
        )
    return Seen(tuple(without(whole, new)), latest.draw.file_mark)


def _groups(chunk: Chunk, reader: Reader, by: Sequence[str]) -> np.ndarray:
    """For each answered row, its values in the group columns as one text."""
    groups = np.full(len(chunk.answered), "", dtype=object)
    for values in reader.group_keys(chunk, by).values():
        groups += "\x1f" + one_spelling_each(values).to_numpy(object)[chunk.answered]
    return groups


class _Drawing:
    def __init__(
        self,
        lottery: Lottery,
        model: Description | None,
        reader: Reader,
        by: Sequence[str],
        seen: Seen,
    ) -> None:
        self._lottery, self._model, self._reader = lottery, model, reader
        self._by, self._seen = by, seen
        self._rng = np.random.default_rng(lottery.stream)
        self._all_texts = TextCount()
        self._group_sizes = Counter[str]()
        self._trained_on = 0
        # The rows that lead so far, indexed by their positions.
        self._lots = pd.DataFrame()
        self._cells = pd.DataFrame()

    def add(self, chunk: Chunk) -> None:
        lots = self._all_texts.add(chunk.written_texts)
        lots = lots.assign(lot=self._rng.random(len(lots)))
        lots = lots[np.isin(chunk.written, chunk.answered)]
        lots = lots.assign(group=_groups(chunk, self._reader, self._by))
        lots.index = pd.Index(lots["position"].to_numpy())
        cells = chunk.table.iloc[chunk.answered].set_axis(lots.index)

        wanted = self._reader.where.keeps(cells) & ~within(self._seen.spans, lots.index.to_numpy())
        if self._model:
            trained_on = wanted & self._model.has_trained_on(chunk.answered_rows)
            self._trained_on += int(trained_on.sum())
            wanted &= ~trained_on
        self._group_sizes.update(lots["group"][wanted])

        self._lots = self._lottery.contenders(pd.concat([self._lots, lots[wanted]]))
        cells = cells[cells.index.isin(self._lots.index)]
        # As objects, so that joining chunks can't turn an id such as 7 into 7.0.
        self._cells = pd.concat([self._cells, cells.astype(object)]).loc[self._lots.index]

    def sheet(self, predicted: str | None, scale: Scale | None) -> Drawn:
        if self._lots.empty:
            raise InputError(
                f"No row can be audited: {self._answered:,} have a text, and the model trained "
                f"on {self._trained_on:,} of them. Use a file of new texts."
            )
        winners = self._lottery.winners(self._lots, self._group_sizes)
        cells = self._cells.loc[winners.index]
        marks = row_marks(cells, winners).assign(
            drawn=winners["drawn"].to_numpy(),
            among=winners["among"].to_numpy(),
            group=winners["stratum"].to_numpy(),
        )
        sheet = _fit_to_show(cells.reset_index(drop=True).infer_objects(), predicted)
        sheet.insert(0, ID, write_ids(self._all_texts, self._design, marks, scale))
        return Drawn(
            sheet.assign(**{LABEL: None}), scale, Kind.READING.notes(self._summary(winners))
        )

    @property
    def _design(self) -> Design:
        sizes = sorted(self._group_sizes.items())
        lottery_mark = digest(self._lottery.stream, self._lottery.focus, sizes)[:6]
        return Design(self._all_texts.rows, lottery_mark, *self._seen, self._reader.where)

    def _summary(self, winners: pd.DataFrame) -> str:
        rows = "new rows" if self._seen.spans else "rows"
        summary = f"Drew {len(winners):,} of {self._answered:,} {rows}"
        if self._reader.where:
            summary += f" with {self._reader.where}"
        if len(self._group_sizes) > 1:
            groups = winners["group"].nunique()
            summary += f", from {groups:,} of {len(self._group_sizes):,} groups"
        if self._trained_on:
            summary += f"; skipped {self._trained_on:,} that the model trained on"
        return summary

    @property
    def _answered(self) -> int:
        return self._group_sizes.total() + self._trained_on


def _fit_to_show(rows: pd.DataFrame, predicted: str | None) -> pd.DataFrame:
    """Hide any model's answers, which would sway the labels, and free the sheet's own names."""
    written_by_predict = {"prediction", "status"} <= set(rows)
    if predicted:
        rows = rows.drop(columns=find_column(rows.columns, predicted))
    if predicted or written_by_predict:
        guesses = rows.filter(regex=r"(?i)^\s*(prediction(_rank)?|explanation|p_.+)$")
        rows = rows.drop(columns=guesses.columns)
    clashing = [name for name in rows if one_spelling(str(name)) in (ID, LABEL)]
    return rows.rename(columns={name: free_name(f"{name} (file)", rows) for name in clashing})

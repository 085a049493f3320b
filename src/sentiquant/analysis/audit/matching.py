"""Putting a draw back on the rows that it was drawn from, in a file that may have changed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import TextCount, as_numbers, text_marks
from sentiquant.analysis.audit.landmarks import Landmarks
from sentiquant.analysis.audit.searching import SameTexts
from sentiquant.analysis.audit.sheet import Draw
from sentiquant.errors import InputError

# The same cells find a row in a re-sorted file, and the same place in a re-saved one.
_BY_CELLS, _BY_PLACE = ["text_mark", "cells_mark"], ["text_mark", "position"]
_FROM_THE_SHEET = ["sheet", "row", "filled", "y", "stratum", "weight", "has_copies", "other_copies"]

# Other files share a few texts by chance, such as "Thanks!".
_MOST = 2 / 3
_FEWEST_FOUND = 3
_TOO_MANY_FOR_CHANCE = 8  # landmarks in order


class Match(NamedTuple):
    """Where a draw's rows are in the file as it is now."""

    draw: Draw
    rows: pd.DataFrame  # the candidates that are its rows, with what the sheet says of them
    seen: range  # the rows that the file had when it was drawn
    spans: list[range]  # those of them that it was drawn from
    mixed_in: int = 0  # rows in those spans that it wasn't drawn from, and that can't be told
    in_order: bool = True  # if not, the spans are the whole file

    @property
    def own_rows(self) -> int:
        return sum(map(len, self.spans)) - self.mixed_in


def match_all(draws: Sequence[Draw], found: SameTexts, table_name: str) -> list[Match]:
    """Leave out a draw whose rows have all left the file, if a later sheet ties it to the file."""
    matches = list(filter(None, (_match(draw, found) for draw in draws)))
    related = {each.draw.file_mark for each in matches}
    for _ in draws:
        related |= {each.design.previous_file for each in draws if each.file_mark in related}
    for draw in draws:
        if draw.file_mark not in related:
            raise InputError(
                f"{draw.name}: it was drawn from another file than {table_name}, or its rows "
                "have all dropped off. Use the file, --text and --aspects that `audit` was given, "
                "or leave this sheet out."
            )
    return matches


def _match(draw: Draw, found: SameTexts) -> Match | None:
    # A sheet of format 1 counted a survey's extra header rows as texts.
    with_questions = TextCount(total=found.all_texts.total)
    questions = text_marks(with_questions.add(pd.Series(found.questions, dtype="str")))
    if draw.file_mark in (found.all_texts.file_mark, with_questions.file_mark):
        is_question = np.isin(as_numbers(draw.rows["text_mark"]), questions)
        return _in_the_same_texts(draw._replace(rows=draw.rows[~is_question]), found)

    landmarks = Landmarks.find(draw.rows, found.candidates.rows)
    if in_order := landmarks.in_order():
        return _in_order(draw, found, in_order)
    return _re_sorted(draw, found, landmarks)


def without(whole: range, gaps: Iterable[range]) -> list[range]:
    spans, start = [], whole.start
    for gap in sorted(gaps, key=lambda gap: gap.start):
        spans.append(range(start, min(gap.start, whole.stop)))
        start = max(start, gap.stop)
    return [span for span in [*spans, range(start, whole.stop)] if span]


def _in_the_same_texts(draw: Draw, found: SameTexts) -> Match:
    rows = _pair_up(draw.rows, found.candidates.rows, [_BY_CELLS, _BY_PLACE])
    lost = draw.rows[draw.rows["filled"]].drop(index=rows.index, errors="ignore")
    if len(lost):
        raise InputError(
            f"{lost['sheet'].iloc[0]}, row {lost['row'].iloc[0]}: this row can't be found, because "
            "the file was both edited and re-sorted after `audit`. Use the file as it was then."
        )
    whole = range(found.all_texts.rows)
    if not draw.design.skipped:
        return Match(draw, rows, whole, [whole])
    in_place = draw.rows.merge(found.candidates.rows, on=_BY_PLACE)
    if len(in_place) < len(draw.rows):
        return _anywhere(draw, rows, whole)
    rows = _pair_up(draw.rows, found.candidates.rows, [_BY_PLACE])
    return Match(draw, rows, whole, without(whole, draw.design.skipped))


def _in_order(draw: Draw, found: SameTexts, landmarks: Landmarks) -> Match | None:
    """Rows were added or removed, and the others have kept their order."""
    then, file_rows = draw.rows["position"], found.all_texts.rows
    moved = draw.rows.assign(position=landmarks.moved(then.to_numpy()))
    expected = moved[moved["position"].between(0, file_rows - 1)]
    first, last = landmarks.moved(np.array([0, draw.design.file_rows - 1]))
    nearby = found.candidates.rows["position"].between(first, last)
    rows = _pair_up(expected, found.candidates.rows[nearby], [_BY_PLACE, _BY_CELLS])

    in_place = expected.merge(found.candidates.rows, on=_BY_PLACE, suffixes=("", "_now"))
    same_cells = (in_place["cells_mark"] == in_place["cells_mark_now"]).sum()
    fits = len(in_place) >= _MOST * len(expected) and (same_cells or len(rows) >= _FEWEST_FOUND)
    unique_texts = found.candidates.rows["text_mark"].drop_duplicates(keep=False)
    unmistakable = in_place["text_mark"].isin(unique_texts).sum() >= _TOO_MANY_FOR_CHANCE
    if rows.empty or not (fits or unmistakable):
        return None

    # The old rows reach no further than the first drawn row that is gone, at either end.
    gone = then.drop(index=rows.index)
    start = max(gone[gone < landmarks.then[0]] + 1, default=0)
    stop = min(gone[gone > landmarks.then[-1]], default=draw.design.file_rows)
    seen = landmarks.moved_span(range(start, stop), file_rows)
    skipped = [landmarks.moved_span(span, file_rows) for span in draw.design.skipped]
    return Match(draw, rows, seen, without(seen, skipped), landmarks.inserted)


def _re_sorted(draw: Draw, found: SameTexts, landmarks: Landmarks) -> Match | None:
    if 2 * len(landmarks) < len(draw.rows):
        return None
    now = draw.rows["position"].map(dict(zip(landmarks.then, landmarks.now, strict=True)))
    moved = draw.rows.assign(position=now.fillna(-1).astype(int))
    rows = _pair_up(moved, found.candidates.rows, [_BY_PLACE, _BY_CELLS])
    return _anywhere(draw, rows, range(found.all_texts.rows))


def _anywhere(draw: Draw, rows: pd.DataFrame, whole: range) -> Match:
    """A match in which only the number of the rows that it was drawn from is known."""
    drawn_from = sum(map(len, without(range(draw.design.file_rows), draw.design.skipped)))
    remaining = round(drawn_from * len(rows) / len(draw.rows))
    return Match(draw, rows, whole, [whole], max(len(whole) - remaining, 0), in_order=False)


def _pair_up(drawn: pd.DataFrame, candidates: pd.DataFrame, ways: list[list[str]]) -> pd.DataFrame:
    """The candidates of the drawn rows that have one, under those rows' index."""
    paired = []
    for marks in ways:
        # Identical rows pair up in order.
        left = drawn.assign(copy=drawn.groupby(marks).cumcount())
        right = candidates.assign(copy=candidates.groupby(marks).cumcount())
        left = left[[*marks, "copy", *_FROM_THE_SHEET]].reset_index(names="drawn_row")
        pairs = left.merge(right, on=[*marks, "copy"]).set_index("drawn_row")
        paired.append(pairs)
        drawn = drawn.drop(index=pairs.index)
        if drawn.empty:
            break
        candidates = candidates[~candidates["position"].isin(pairs["position"])]
    return pd.concat(paired).drop(columns=["text_mark", "cells_mark", "copy"])

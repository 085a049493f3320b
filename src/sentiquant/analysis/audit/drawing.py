"""A seeded random sample of a file's rows, for a person to label."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.extending import take_over
from sentiquant.analysis.audit.ids import Design, row_marks, write_ids
from sentiquant.analysis.audit.lottery import Lottery
from sentiquant.analysis.audit.matching import match_all, without
from sentiquant.analysis.audit.pool import Pool
from sentiquant.analysis.audit.searching import SameTexts
from sentiquant.analysis.audit.sheet import ID, LABEL, Sheet, read_draws, read_sheets
from sentiquant.analysis.audit.strata import Strata
from sentiquant.analysis.notes import Kind, Note
from sentiquant.analysis.request import Request
from sentiquant.analysis.scan.reader import Reader, free_name
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.column_scale import asked_scale
from sentiquant.analysis.themes.columns import columns_like, theme_column, theme_columns
from sentiquant.analysis.themes.file import read_themes
from sentiquant.errors import InputError
from sentiquant.files.header import find_column
from sentiquant.files.source import Table
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling
from sentiquant.storage import digest

_A_FEW = 0.1  # of the new rows; so many may lie among the old ones, and be left unaudited
_MAIN_THEME = re.compile(r"(sentiquant_)*theme")  # as `themes --rows` names it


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
    lottery, pool = Lottery.of(request), Pool(request, table, reader, model, seen.spans)
    themes = [] if request.themes is None else list(read_themes(request.themes).phrases)
    smaller = [] if request.extend is None else read_sheets([request.extend])
    all_texts, groups, contenders, trained_on = pool.draw_lots(lottery)
    answered = int(groups["rows"].sum()) + trained_on
    if contenders.empty:
        needed = "a text and a weight above 0" if request.weight else "a text"
        raise InputError(
            f"No row can be audited: {answered:,} have {needed}, and the model trained "
            f"on {trained_on:,} of them. Use a file of new texts."
        )
    strata = lottery.strata(groups)
    winners = lottery.winners(contenders, strata)
    cells, copies = pool.fetch(winners)

    # Sheets that share this mark are one draw, so it has whatever the chances depend on.
    sizes = [(name, int(rows)) for name, rows in sorted(groups["rows"].items())]
    lottery_mark = digest(lottery.stream, lottery.focus, sizes, *_further_marks(request, strata))
    design = Design(all_texts.rows, lottery_mark[:6], *seen, reader.where)
    marks = row_marks(cells, winners).assign(**_chances(winners, copies, strata))
    scale = model.scale if model else asked_scale(request)
    sheet = _fit_to_show(cells.reset_index(drop=True).infer_objects(), request.column)
    sheet = sheet.drop(columns=columns_like(request.theme_column, sheet, table.name))
    sheet = _with_cells_to_fill(sheet, themes, list(reader.columns.values()))
    sheet.insert(0, ID, write_ids(all_texts, design, marks, scale))

    summary = f"Drew {len(winners):,} of {answered:,} {'new rows' if seen.spans else 'rows'}"
    if reader.where:
        summary += f" with {reader.where}"
    if len(groups) > 1:
        summary += f", from {winners['group'].nunique():,} of {len(groups):,} groups"
    if trained_on:
        summary += f"; skipped {trained_on:,} that the model trained on"
    notes = Kind.READING.notes(summary, *_about_the_draw(request, winners, copies, strata))
    for each in smaller:
        sheet, taken = take_over(sheet, each, scale)
        notes += Kind.READING.notes(taken)
    return Drawn(sheet, scale, notes)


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


def _further_marks(request: Request, strata: Strata) -> list[str]:
    return [*filter(None, [request.weight]), *sorted(strata.minor_groups)]


def _chances(winners: pd.DataFrame, copies: pd.DataFrame, strata: Strata) -> dict[str, np.ndarray]:
    """What `write_ids` needs to know of how each row was drawn."""
    copies = copies.join(strata.of_groups, on="group")
    home = winners[winners["question"] != 0].set_index("question")["stratum"]
    is_at_home = copies["stratum"] == copies["question"].map(home)
    sizes = copies["weight"] / copies["mean_weight"]
    has_copies = winners["question"].map(copies.groupby("question")["rows"].sum()) > 1
    with_copies = winners["question"].map(sizes[is_at_home].groupby(copies["question"]).sum())
    # A stratum's labels needn't speak for the copies of texts that are asked about in another.
    known = winners["stratum"].map(sizes[~is_at_home].groupby(copies["stratum"]).sum()).fillna(0)
    chances = {
        "group": pd.Series(pd.factorize(winners["stratum"])[0]),
        "drawn": winners["stratum"].map(winners["stratum"].value_counts()),
        "among": (winners["among"] - known).round().clip(lower=1).astype(int),
        "size": winners["weight"] / winners["mean_weight"],
        "with_copies": with_copies.where(has_copies),
    }
    return {name: values.to_numpy() for name, values in chances.items()}


def _about_the_draw(
    request: Request, winners: pd.DataFrame, copies: pd.DataFrame, strata: Strata
) -> Iterator[str]:
    if request.weight:
        yield f"A row's chance of being drawn goes with its weight in {request.weight!r}."
    if further := int(copies["rows"].sum()) - copies["question"].nunique():
        yield f"Each text is asked for once, and its label also holds for its copies ({further:,})."
    if len(minor := strata.minor_groups):
        yield (
            f"Groups with no name or with very few rows ({len(minor):,}) matter only as a part of "
            f"the whole, so they get {winners['group'].isin(minor).sum():,} of the labels."
        )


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


def _with_cells_to_fill(rows: pd.DataFrame, themes: list[str], read: list[str]) -> pd.DataFrame:
    """Add `label`, and a column for each of `themes`, or else for each that the file has.

    What the file says of themes is a guess, and is hidden. The columns that are `read` stay.
    """
    kept = [name for name in rows if one_spelling(str(name)) in map(one_spelling, read)]
    rows = rows.rename(columns={name: f"(file) {name}" for name in theme_columns(kept).values()})
    if themes := themes or list(theme_columns(rows)):
        guesses = [
            name
            for name in rows
            if theme_columns([name]) or _MAIN_THEME.fullmatch(one_spelling(str(name)))
        ]
        rows = rows.drop(columns=[name for name in guesses if name not in kept])
    empty = pd.DataFrame(dict.fromkeys([LABEL, *map(theme_column, themes)]), rows.index)
    return pd.concat([rows, empty], axis="columns")

"""The scale that a column's cells are on. `cells` has each distinct `cell`, and its `rows`."""

from contextlib import suppress

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.data.codes import fit_ten_points, looks_like_a_code
from sentiquant.data.guess import doubt_of_range, guess_scale, scale_option, shown_labels
from sentiquant.errors import InputError
from sentiquant.scales import GuessedScale, Scale, make_scale
from sentiquant.scales.labels import canonical, rating, wording
from sentiquant.scales.middle import has_the_best_first
from sentiquant.scales.words import nearest_ladder, strength

_A_FEW = 0.1  # of the rows; so many cells may be off the scale by mistake
_RARE = 0.01  # of the rows; so few may be left out of a scale that nobody has named


def asked_scale(request: Request) -> Scale | None:
    return None if request.scale is None else make_scale(scale_option(request.scale))


def own_scale(
    cells: pd.DataFrame, further: list[str], asked: Scale | None, where: str, *, is_true: bool
) -> Scale:
    """The scale that was asked for, unless the cells are plainly on another.

    `further` are the names of any probability columns, which may be labels too.
    """
    if is_true and not asked:
        return guess_scale(cells["cell"], where)
    own, plain = asked, _plain_labels(cells, further)
    has_probabilities = plain.isin(further).sum() > 1
    if not asked and plain.map(rating).nunique() > 1:
        own = guess_scale(plain, where, all_listed=has_probabilities)  # its error is the clearest
    else:
        with suppress(InputError):
            guess = guess_scale(plain, where, all_listed=has_probabilities)
            if not asked or _fits_better(guess, asked, cells, is_true=is_true):
                own = guess

    rows_on_it = cells["rows"][_is_on(own, cells)].sum() if own else 0
    is_mostly_on_it = own is asked or 2 * rows_on_it > cells["rows"].sum()
    if not (own and rows_on_it and is_mostly_on_it) or (not asked and _lacks_a_degree(own, cells)):
        unknown = cells[~_is_on(own, cells)] if own else cells  # they are what needs mending
        commonest = unknown.sort_values("rows", ascending=False, kind="stable")["cell"]
        problem = f"are not on the scale {asked}" if asked else "don't tell a scale"
        advice = "Name the column of labels, or correct --scale."
        if not asked:
            advice = 'List its labels, from the worst to the best, as in --scale "bad,ok,good".'
        raise InputError(
            f"{where}: these cells {problem}: {shown_labels(commonest.tolist())}. "
            f"{advice} A cell that gives none of them counts as no label."
        )
    return own


def refuse_upside_down(asked: Scale, cells: pd.Series, where: str) -> None:
    """Refuse a scale such as 1,2,3,4,5 for cells such as `1 - Very satisfied`."""
    if not (asked.ordered and _of_numbers(asked)):
        return
    cells = cells.reset_index(drop=True)
    in_order = cells[asked.read(cells).dropna().sort_values().index].tolist()
    if has_the_best_first(in_order):
        raise InputError(
            f"{where}: its labels run from {in_order[0]!r} to {in_order[-1]!r}, and --scale lists "
            "them from the worst to the best. List them the other way round."
        )


def _fits_better(guess: Scale, asked: Scale, cells: pd.DataFrame, *, is_true: bool) -> bool:
    on_guess, on_asked = _is_on(guess, cells), _is_on(asked, cells)
    if not (_of_numbers(asked) and _of_numbers(guess)):
        return cells["rows"][on_guess].sum() > cells["rows"][on_asked].sum()
    # A stray 7 is a mistake on a scale of 1 to 5. Many 4s and 5s are none on a scale of 1 to 3.
    beyond = cells[on_guess & ~on_asked]
    are_many = beyond["rows"].sum() > _A_FEW * cells["rows"].sum()
    return not is_true and are_many and beyond["cell"].map(rating).nunique() > 1


def _lacks_a_degree(guess: Scale, cells: pd.DataFrame) -> bool:
    """Whether many cells are like `not at all satisfied`, on a scale that has `satisfied`."""
    last_words = {wording(label).rpartition(" ")[2] for label in guess.labels} - {""}
    others = cells[~_is_on(guess, cells)]
    words = others["cell"].map(wording).astype("str").str.split()
    is_a_degree = words.map(lambda each: 1 < len(each) <= 4 and each[-1] in last_words)
    return others["rows"][is_a_degree.astype(bool)].sum() > _RARE * cells["rows"].sum()


def _is_on(scale: Scale, cells: pd.DataFrame) -> pd.Series:
    return scale.read(cells["cell"]).notna()


def _plain_labels(cells: pd.DataFrame, further: list[str]) -> pd.Series:
    """The numbers or the known words, whichever more rows hold. Error codes are left out."""
    labels = pd.Series([*cells["cell"], *further], dtype="str")
    rows = np.append(cells["rows"], np.zeros(len(further)))
    numbers, words = labels.map(rating).astype(float), labels.map(canonical)
    on_ladder = words.isin(nearest_ladder(words)).to_numpy()
    if rows[on_ladder].sum() >= rows[numbers.notna()].sum():
        kept = np.flatnonzero(on_ladder)
    else:
        numbers = numbers.dropna()
        kept = numbers.index[fit_ten_points(numbers) | ~looks_like_a_code(numbers)].to_numpy()
    return labels.set_axis([*cells.index, *[1] * len(further)]).iloc[kept]


def _of_numbers(scale: Scale) -> bool:
    return all(rating(label) is not None for label in scale.labels)


def which_end_is_best(own: Scale, name: str) -> str | None:
    """A note on which end is taken as the best, where only custom decides it."""
    if not own.ordered:
        return f"In the column {name!r}, higher numbers are taken as better."
    if not isinstance(own, GuessedScale) or own.doubt_of_direction or not _of_numbers(own):
        return None
    if any(strength(wording(label)) for label in own.labels):
        return None
    points = [f"{rating(label):g}" for label in own.labels]
    return (
        f"In the column {name!r}, {points[-1]} is taken as the best and {points[0]} as the worst. "
        f"If {points[0]} is the best, pass --scale {','.join(points[::-1])}."
    )


def why_unmappable(own: Scale, scale: Scale, where: str) -> str | None:
    """Why the column's labels can't be counted as those of the scale that was asked for."""
    if own is scale:
        return None
    if not own.ordered:
        return doubt_of_range(own, where)
    label_for_label = len(own) == len(scale.labels) and rating(own.labels[0]) == 1
    return own.doubt_of_direction or (None if label_for_label else own.doubt_of_middle)

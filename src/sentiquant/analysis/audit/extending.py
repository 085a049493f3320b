"""A larger sheet takes over the labels and theme cells of a smaller one of the same draw."""

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.ids import draw_mark, read_ids
from sentiquant.analysis.audit.sheet import ID, LABEL, Sheet, as_on_the_scale, one_for_each_position
from sentiquant.analysis.themes.columns import theme_column, theme_columns
from sentiquant.console import first_few
from sentiquant.data.rows import is_blank
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling


def take_over(
    larger: pd.DataFrame, smaller: Sheet, scale: Scale | None
) -> tuple[pd.DataFrame, str | None]:
    """The larger sheet with the smaller one's answers where it has none, and a note of them."""
    marks = one_for_each_position(smaller.marks(scale))
    if draw_mark(smaller.ids) != draw_mark(larger[ID]):
        raise InputError(
            f"{smaller.name}: it was drawn from other rows, or with another --by, --seed or other "
            "option. Repeat those that drew it. If that fails, as when the file has changed, drop "
            "--extend and give another --seed: both sheets can be used together."
        )
    labelled = marks[marks["filled"]]
    places = pd.Index(read_ids(larger[ID])["position"]).get_indexer(labelled["position"])
    if (places < 0).any():
        raise InputError(
            f"{smaller.name}: {(places < 0).sum():,} of its labelled rows are not among the "
            f"{len(larger):,} that were drawn. Draw more."
        )
    is_new = larger[LABEL].isna().to_numpy()[places]
    if not is_new.any():
        return larger, None

    given = smaller.table.iloc[labelled.index[is_new]].set_axis(labelled["row"][is_new])
    place_of = pd.Series(places[is_new], given.index)
    columns = {}
    for name, own in _columns_to_take(larger, smaller).items():
        cells = as_text(given[own])
        cells = cells[~is_blank(cells)]
        if scale:
            cells = as_on_the_scale(cells, scale, f"{smaller.name}, column {own!r}")
        columns[name] = np.array(larger.get(name, [None] * len(larger)), dtype=object)
        columns[name][place_of[cells.index]] = cells
    taken = pd.DataFrame(columns, larger.index, dtype=object)
    table = pd.concat([larger.drop(columns=list(columns), errors="ignore"), taken], axis="columns")
    return table, f"Labels taken over from {smaller.name}: {len(given):,}."


def _columns_to_take(larger: pd.DataFrame, smaller: Sheet) -> dict[str, str]:
    """The smaller sheet's column for each of the larger one's, which by default gets its themes."""
    own = {one_spelling(name): column for name, column in smaller.theme_columns.items()}
    is_untouched = larger[LABEL].isna().all()
    themes = list(theme_columns(larger) or (smaller.theme_columns if is_untouched else []))
    # An empty cell would say that a text doesn't mention the theme, though nobody looked.
    if unasked := [repr(name) for name in themes if one_spelling(name) not in own]:
        raise InputError(
            f"{smaller.name}: it has no column for the themes {first_few(unasked, 3)}, so its "
            "texts must be read again. Label a new sheet, and use that in its place."
        )
    columns = {theme_column(name): own[one_spelling(name)] for name in themes}
    return {LABEL: str(smaller.column(LABEL)), **columns}

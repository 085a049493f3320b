"""Small charts of the groups' trends, for reports with too many groups to draw in full.

All of them share one frame, and each pools its periods into a few points.
"""

import math

import numpy as np
import pandas as pd

from sentiquant.analysis.answers.result import Result, is_thin
from sentiquant.analysis.report.axes import Axis, TimeAxis
from sentiquant.analysis.report.charts import line_through
from sentiquant.analysis.report.lines import Figure

_MOST_POINTS = 12


class Sketches:
    left, top, width, height = 45, 10, 300, 89  # of the frame; so each place has few digits

    def __init__(self, result: Result, time: TimeAxis, group: np.ndarray) -> None:
        """`group` is that of each line by group and period, or -1 for one that is left out."""
        cells, kept = result.breakdown(result.views.measure), group >= 0
        self.time, self.periods_a_point = time, math.ceil(time.count / _MOST_POINTS)
        slots = np.array([time.slot(key) for key in cells.keys.iloc[kept, -1]], dtype=int)
        sums = {
            "total": cells.weights * cells.intervals.value,
            "weight": cells.weights,
            "units": cells.evidence.units_in_the_file,
        }
        points = (
            pd.DataFrame(sums)[kept].groupby([group[kept], slots // self.periods_a_point]).sum()
        )
        values, thin = points["total"] / points["weight"], is_thin(points["units"].to_numpy())
        figures = [Figure(cells.view, x, is_thin=y) for x, y in zip(values, thin, strict=True)]
        self.axis = Axis.around(figures)

        self._points: dict[int, list[tuple[int, Figure]]] = {}
        for (own, number), figure in zip(points.index, figures, strict=True):
            self._points.setdefault(own, []).append((number, figure))

    def paths(self, group: int) -> tuple[str, str]:
        """The line through the group's full points, and its thin ones."""
        points = self._points.get(group, [])
        full = line_through({n: self._place(n, each) for n, each in points if not each.is_thin})
        thin = "".join(f"M{self._place(n, each)}h0" for n, each in points if each.is_thin)
        return full + "h0" * bool(full), thin

    def _place(self, number: int, figure: Figure) -> str:
        first = number * self.periods_a_point
        middle = (first + min(first + self.periods_a_point, self.time.count)) / 2 * self.time.step
        y = self.top + self.height * (1 - self.axis.place(figure.value))
        return f"{self.left + self.width * middle:.0f} {y:.0f}"

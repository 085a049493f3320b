"""What is reported of a group's shares: each label's, joined labels', or one number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.console import listed
from sentiquant.errors import InputError
from sentiquant.inference.estimate import Estimate
from sentiquant.scales import ContinuousScale, OrderedScale, Scale
from sentiquant.scales.labels import Label, canonical, is_monotonic, ratings
from sentiquant.scales.words import NPS_BANDS

MEAN, NET, NPS = "mean", "net", "nps"
_LOWEST_PROMOTER, _HIGHEST_DETRACTOR, _TOP = 9, 6, 10
_HALF_A_PERCENT = 0.005
_OTHER_COLUMNS = {
    *("low", "high", "rows", "blank", "no_label", "change", "basis"),
    *("standard_error", "effective_rows"),
    *("theme", "share", "praise", "complaint", "pull", "texts"),
}

# As `--combine` spells them, or each new label's old ones.
Combined = Sequence[str] | Mapping[str, Sequence[Label]]


@dataclass(frozen=True, eq=False)
class View:
    """Shares on another scale. One number is a mean on a range, and so shares of its two ends."""

    name: str  # of its column
    scale: Scale
    matrix: np.ndarray | None = None  # how each share counts toward each of the view's
    in_words: str = "the mean score"
    meaning: str = ""  # a sentence, unless the name says it all
    unit: str = "%"  # or `points`, or none for a mean
    leans: np.ndarray | None = None  # where each of its labels lies, from -1 to 1

    def of_rows(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities if self.matrix is None else probabilities @ self.matrix

    def of_estimate(self, estimate: Estimate) -> Estimate:
        return estimate if self.matrix is None else estimate.projected(self.matrix)

    def values(self, shares: np.ndarray) -> np.ndarray:
        """Each group's one number, from shares in this view."""
        return self.scale.figures(shares)[:, 0]

    @property
    def ends(self) -> np.ndarray:
        """The lowest and the highest figure."""
        return np.array([0, 1] if self.scale.ordered else [self.scale.low, self.scale.high], float)

    @property
    def higher_is_better(self) -> bool:
        """False for the share of the unhappy, or for grades in which 1 is the best."""
        return self.matrix is None or bool(self.matrix[-1, -1] > self.matrix[0, -1])

    @property
    def has_a_better_end(self) -> bool:
        """False for the share of neutral texts, of which more is neither better nor worse."""
        return self.matrix is None or bool(self.matrix[-1, -1] != self.matrix[0, -1])

    def text(self, figure: float) -> str:
        """A figure as it is written, to about three digits of the view's range."""
        if self.unit == "%":
            return "<1%" if 0 < figure < _HALF_A_PERCENT else f"{figure:z.0%}"
        if self.unit == "points":
            written = f"{100 * figure:+.0f}" if round(100 * figure) else "0"
        else:
            written = f"{figure:z.{self.decimals}f}"
        return written.replace("-", "−")

    def step_text(self, step: float) -> str:
        """A part of a difference, which needs a sign and one more digit."""
        written = f"{100 * step:+z.1f}" if self.unit else f"{step:+z.{self.decimals}f}"
        return written.replace("-", "−")

    @property
    def decimals(self) -> int:
        return max(0, 2 - int(np.log10(np.ptp(self.ends))))


class Views(NamedTuple):
    shares: View
    measure: View  # the one number by which groups are ranked and compared
    asked: View  # whichever of those two the table shows


def views_of(request: Request, scale: Scale) -> Views:
    if not scale.ordered:
        return _on_a_range(request, scale)
    joined = _joined_ranks(request.combine, scale)
    shares = _joined(joined, scale) if joined else View(scale.figure_name, scale, leans=scale.leans)
    if request.ranks_groups and scale.doubt_of_direction:
        raise InputError(scale.doubt_of_direction)

    # A table of shares shows no measure, so it takes the one that no scale refuses.
    has_a_net = not (joined or scale.doubt_of_direction or scale.doubt_of_middle)
    usual = NET if request.ranks_groups or (request.writes_a_workbook and has_a_net) else MEAN
    only_joined = next(iter(joined)) if len(joined) == 1 else None
    measure = _measure(request.measure or only_joined or usual, joined, scale)
    return Views(shares, measure, asked=measure if request.measure else shares)


def _on_a_range(request: Request, scale: ContinuousScale) -> Views:
    if canonical(request.measure or MEAN) == NPS:
        raise _not_to_ten(scale)
    if request.combine or canonical(request.measure or MEAN) != MEAN:
        raise InputError(
            f"The scale {scale} is a range, which has no labels to count or to join. Its only "
            "measure is `mean`. For others, use a scale of labels, such as --scale 1,2,3,4,5."
        )
    mean = View(MEAN, scale, unit="")
    return Views(mean, mean, mean)


def _measure(name: str, joined: dict[str, list[int]], scale: OrderedScale) -> View:
    if canonical(name) == NET:
        return _net(joined, scale)
    if canonical(name) == MEAN:
        return _mean(scale)
    own_labels = {str(label): [rank] for rank, label in enumerate(scale.labels)}
    for label, ranks in [*joined.items(), *own_labels.items()]:
        if canonical(label) == canonical(name):
            weights = np.isin(np.arange(len(scale)), ranks).astype(float)
            meaning = f"“{label}” is {quoted(scale, ranks)}." if label in joined else ""
            column = f"{label} (share)" if label in _OTHER_COLUMNS else label
            return _one_number(column, weights, f"the share of “{label}”", meaning, unit="%")
    if canonical(name) == NPS:
        return _nps(scale)
    choices = listed([MEAN, NET, NPS, *joined, *own_labels], "or")
    raise InputError(f"--measure is {choices}, not {name!r}.")


def _net(joined: dict[str, list[int]], scale: OrderedScale) -> View:
    sides = _net_sides(joined, scale)
    above, below = (side_in_words(scale, sides, side) for side in (1, -1))
    meaning = f"The net score is the share of {above} less the share of {below}."
    whole_range = ContinuousScale(-1, 1)  # even if no label is on one side
    return View(NET, whole_range, whole_range.as_shares(sides), "the net score", meaning, "points")


def _nps(scale: OrderedScale) -> View:
    names = list(map(canonical, scale.labels))
    if any(names in (bands, bands[::2]) for bands in NPS_BANDS):
        meaning = "The NPS is the share of promoters less the share of detractors."
        return _one_number(NPS, scale.sides, "the NPS", meaning, "points")
    points = ratings(scale.labels)
    if not any(np.array_equal(points, range(lowest, _TOP + 1)) for lowest in (0, 1)):
        raise _not_to_ten(scale)
    if scale.doubt_of_direction:
        raise InputError(scale.doubt_of_direction)
    sides = 1.0 * (points >= _LOWEST_PROMOTER) - (points <= _HIGHEST_DETRACTOR)
    meaning = f"The NPS is the share of 9 and 10 less the share of {points[0]:g} to 6."
    return _one_number(NPS, sides, "the NPS", meaning, "points")


def _not_to_ten(scale: Scale) -> InputError:
    return InputError(
        f"--measure nps needs ratings from 0 to 10, with 10 the best, and the scale is {scale}. If "
        "that is what they are, add --scale 0,1,2,3,4,5,6,7,8,9,10. If not, use --measure net."
    )


def _net_sides(joined: dict[str, list[int]], scale: OrderedScale) -> np.ndarray:
    if scale.doubt_of_direction:
        raise InputError(scale.doubt_of_direction)
    if _are_bands(joined, scale):
        names = sorted(joined, key=joined.__getitem__)
        if (bands := OrderedScale(names)).doubt_of_direction:
            raise InputError(
                f"--combine has {names[0]} at the worst end of the scale {scale}. If that end is "
                "the best, list the labels the other way round with --scale."
            )
        return np.repeat(bands.sides, [len(joined[name]) for name in names])
    if scale.doubt_of_middle:
        raise InputError(f"{scale.doubt_of_middle} The net score needs it; --measure mean doesn't.")
    for name, ranks in joined.items():
        if np.ptp(scale.sides[ranks]):
            raise InputError(
                f"--combine {name} joins labels that the net score would count differently. Put "
                "every label into two or three bands, and it is the top band less the bottom one. "
                "Or give another --measure, such as mean."
            )
    return scale.sides


def _are_bands(joined: dict[str, list[int]], scale: OrderedScale) -> bool:
    """Whether they cut the whole scale into a bottom, a top and perhaps a middle."""
    in_order = [rank for ranks in sorted(joined.values()) for rank in ranks]
    return len(joined) <= 3 and in_order == list(range(len(scale)))


def _mean(scale: OrderedScale) -> View:
    values = ratings(scale.labels)
    if is_monotonic(values):
        return _one_number(MEAN, values, "the mean rating", "", unit="")
    first, last = scale.labels[0], scale.labels[-1]
    meaning = f"The mean counts the labels from 1 for “{first}” to {len(scale)} for “{last}”."
    return _one_number(MEAN, np.arange(1.0, len(scale) + 1), "the mean score", meaning, unit="")


def _one_number(name: str, weights: np.ndarray, in_words: str, meaning: str, unit: str) -> View:
    scale = ContinuousScale(weights.min(), weights.max())
    return View(name, scale, scale.as_shares(weights), in_words, meaning, unit)


def _joined(joined: dict[str, list[int]], scale: OrderedScale) -> View:
    """The view with joined labels. Each stands where the first of its old labels stood."""
    new_label = {rank: name for name, ranks in joined.items() for rank in ranks}
    kept = [label for rank, label in enumerate(scale.labels) if rank not in new_label]
    names = [canonical(name) for name in [*kept, *joined, MEAN, NET]]
    if taken := [name for name in joined if names.count(canonical(name)) > 1]:
        raise InputError(f"--combine: the name {taken[0]!r} is taken. Choose another.")
    each = [new_label.get(rank, str(label)) for rank, label in enumerate(scale.labels)]
    places, labels = pd.factorize(pd.Series(each))
    if len(labels) == 1:
        raise InputError("--combine joins every label, whose share is 100%. Leave one out.")
    joined_scale, matrix = OrderedScale(list(labels)), np.eye(len(labels))[places]
    leans = (
        joined_scale.leans if _are_bands(joined, scale) else scale.leans @ matrix / matrix.sum(0)
    )
    return View(scale.figure_name, joined_scale, matrix, leans=leans)


def _joined_ranks(combine: Combined, scale: OrderedScale) -> dict[str, list[int]]:
    wanted = combine.items() if isinstance(combine, Mapping) else map(_parsed, combine)
    joined: dict[str, list[int]] = {}
    used: set[int] = set()
    for name, labels in wanted:
        written = pd.Series(labels).astype("str")
        ranks = scale.read(written)
        if ranks.empty or ranks.isna().any():
            which = repr(written[ranks.isna()].iloc[0]) if len(ranks) else "an empty list"
            raise InputError(
                f"--combine {name}: {which} is not a label of the scale {scale}. Correct it, or "
                "list all the labels with --scale."
            )
        own = set(ranks.astype(int))
        if twice := own & used:
            raise InputError(f"--combine: {quoted(scale, [min(twice)])} can't be in two labels.")
        used |= own
        joined[str(name)] = sorted(own.union(joined.get(str(name), [])))
    return joined


def _parsed(option: str) -> tuple[str, list[str]]:
    name, _, labels = option.partition("=")
    if not (name.strip() and labels.strip()):
        raise InputError(f"--combine takes a name and labels, as in unhappy=1,2, not {option!r}.")
    return name.strip(), [label.strip() for label in labels.split(",") if label.strip()]


def side_in_words(scale: OrderedScale, sides: np.ndarray, side: int) -> str:
    """The labels that are below the middle (-1), or above it (1)."""
    if len(ranks := np.flatnonzero(sides == side)):
        return quoted(scale, ranks)
    return "positive labels" if side > 0 else "negative labels"


def quoted(scale: OrderedScale, ranks: Sequence[int] | np.ndarray) -> str:
    return listed([f"“{scale.labels[rank]}”" for rank in ranks], "or")

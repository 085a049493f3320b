"""A line for each metric that a table shows, with what it measures and which way is better."""

from collections.abc import Iterable

from sentiquant.metrics.rows import row_metrics
from sentiquant.metrics.shares import SHARE_METRICS
from sentiquant.scales import Scale


def legend(names: Iterable[str], scale: Scale) -> list[str]:
    """A line for each of these names that is a metric. Other names are skipped."""
    known = row_metrics(scale) | SHARE_METRICS
    return [f"{name}: {known[name]}." for name in dict.fromkeys(names) if name in known]

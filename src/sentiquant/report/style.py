"""What all reports share: colours, and pages in which a user's text is only ever text."""

from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from sentiquant.scales import Scale

# Orange to blue through grey, which stays distinct under each common colour blindness.
_RAMP = np.array([[166, 70, 3], [241, 163, 64], [205, 205, 205], [116, 173, 209], [33, 88, 160]])
NEGATIVE, POSITIVE = "#c85f0a", "#2158a0"

_PAGES = Environment(
    loader=PackageLoader("sentiquant.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def label_colours(count: int) -> list[str]:
    positions = np.linspace(0, 4, count) if count > 3 else np.linspace(0.5, 3.5, count)
    channels = [np.interp(positions, range(5), _RAMP[:, channel]) for channel in range(3)]
    return ["#" + bytes(colour).hex() for colour in np.column_stack(channels).astype(np.uint8)]


def render(template: str, **values: Any) -> str:
    return _PAGES.get_template(template).render(values)


def figure_text(figure: float, scale: Scale) -> str:
    """A share, or a mean to about three figures of its range."""
    if scale.ordered:
        return f"{figure:.0%}"
    decimals = max(0, 2 - int(np.log10(scale.high - scale.low)))
    return f"{figure:z.{decimals}f}"

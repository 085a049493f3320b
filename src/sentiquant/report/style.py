"""What all reports share: colours, and pages in which a user's text is only ever text."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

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


def legend(scale: Scale) -> list[tuple[str, str]]:
    """Each label with its colour."""
    if scale.ordered:
        return list(zip(map(str, scale.labels), label_colours(len(scale)), strict=True))
    return [("Lowest", NEGATIVE), ("Highest", POSITIVE)]


def script(name: str) -> tuple[Markup, str]:
    """One of ours, and the hash by which a page allows it and no other."""
    source = files("sentiquant.report").joinpath("templates", name).read_text("utf-8")
    return Markup(source), b64encode(sha256(source.encode()).digest()).decode()

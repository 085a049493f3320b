"""What all reports share: colours, and pages in which a user's text is only ever text."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sentiquant.analysis.scan.views import View
from sentiquant.text.masking import WHAT_IS_MASKED, masked

# Orange to blue through grey, which stays distinct under each common colour blindness.
_RAMP = np.array([[166, 70, 3], [241, 163, 64], [205, 205, 205], [116, 173, 209], [33, 88, 160]])
NEGATIVE, POSITIVE = "#c85f0a", "#2158a0"

_PACKAGE = "sentiquant.analysis.report"


def label_colours(leans: np.ndarray) -> list[str]:
    """Colours for labels that lie from -1 to 1. A short scale does without the darkest."""
    positions = 2 + leans * (2 if len(leans) > 3 else 1.5)
    channels = [np.interp(positions, range(5), _RAMP[:, channel]) for channel in range(3)]
    return ["#" + bytes(colour).hex() for colour in np.column_stack(channels).astype(np.uint8)]


def render(template: str, package: str = _PACKAGE, /, **values: Any) -> str:
    """Fill in a template of `package`. It may extend those of this package."""
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_PACKAGE)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["masked"] = masked
    pages.globals["what_is_masked"] = WHAT_IS_MASKED
    return pages.get_template(template).render(values)


def legend(view: View) -> list[tuple[str, str]]:
    """Each label of a view of shares, with its colour."""
    assert view.leans is not None
    return list(zip(map(str, view.scale.labels), label_colours(view.leans), strict=True))


def script(name: str) -> tuple[Markup, str]:
    """One of ours, and the hash by which a page allows it and no other."""
    source = files(_PACKAGE).joinpath("templates", name).read_text("utf-8")
    return Markup(source), b64encode(sha256(source.encode()).digest()).decode()

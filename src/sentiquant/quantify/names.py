"""The quantifiers, by their names in params.yaml."""

from collections.abc import Iterable

from sentiquant.quantify.counting import ACC, ARC, CC, PACC, PARC, PCC
from sentiquant.quantify.tuned import EM, OACC, OPACC, Polynomial

PLAIN_MEAN = "pcc"
QUANTIFIERS: dict[str, type[CC]] = {
    "cc": CC,
    "acc": ACC,
    "pcc": PCC,
    "pacc": PACC,
    "rc": CC,
    "arc": ARC,
    "parc": PARC,
    "poly": Polynomial,
    "oacc": OACC,
    "opacc": OPACC,
    "em": EM,
}
# Guarded EM is EM where held-out groups show a clear gain from it, and else the plain mean.
_SHORTHANDS = {"gem": [PLAIN_MEAN, "em"]}
QUANTIFIER_NAMES = [*QUANTIFIERS, *_SHORTHANDS]


def expand_names(names: Iterable[str]) -> list[str]:
    """The quantifiers that these names stand for, each once."""
    return list(dict.fromkeys(kind for name in names for kind in _SHORTHANDS.get(name, [name])))

"""The quantifiers, by their names in params.yaml."""

from sentiquant.quantify.counting import ACC, ARC, CC, PACC, PARC, PCC
from sentiquant.quantify.guarded import GuardedEM
from sentiquant.quantify.tuned import EM, OACC, OPACC, Polynomial

GUARDED = "gem"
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
    GUARDED: GuardedEM,
}

"""The papers' components, for use in your own scikit-learn code. See docs/reference/python.md."""

from sentiquant.models.svm import BBTOR, DDAG, SVORIM, OneVsAll
from sentiquant.models.svr import SVR
from sentiquant.quantify.counting import ACC, ARC, CC, PACC, PARC, PCC, Outputs
from sentiquant.quantify.tuned import EM, OACC, OPACC, Polynomial
from sentiquant.text.features import NgramFeatures

__all__ = [
    "ACC",
    "ARC",
    "BBTOR",
    "CC",
    "DDAG",
    "EM",
    "OACC",
    "OPACC",
    "PACC",
    "PARC",
    "PCC",
    "SVORIM",
    "SVR",
    "NgramFeatures",
    "OneVsAll",
    "Outputs",
    "Polynomial",
]

"""The papers' components, for use in your own scikit-learn code. See docs/python.md."""

from sentiquant.models.svm import BBTOR, DDAG, SVORIM, OneVsAll
from sentiquant.models.svr import SVR
from sentiquant.quantify.counting import ACC, ARC, CC, PACC, PCC, Outputs
from sentiquant.text.features import NgramFeatures

__all__ = [
    "ACC",
    "ARC",
    "BBTOR",
    "CC",
    "DDAG",
    "PACC",
    "PCC",
    "SVORIM",
    "SVR",
    "NgramFeatures",
    "OneVsAll",
    "Outputs",
]

"""Migrations, which turn what an earlier release stored into what today's classes take.

`storage.load` passes each component to `migrate` before it builds any, the inner ones first. To
rename or drop a stored class or field, add a function to `_MIGRATIONS`, and a test that opens a
released fixture. Migrations use no other module, so that they last as the rest of the code changes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Stored:
    """A component as it was saved. A component inside it is a `Stored` too."""

    name: str  # of its class
    fields: dict[str, Any] = field(default_factory=dict)
    fitted: dict[str, Any] = field(default_factory=dict)


def migrate(stored: Stored) -> Stored:
    migration = _MIGRATIONS.get(stored.name)
    return migration(stored) if migration else stored


def _predictor(stored: Stored) -> Stored:
    match stored.fields.get("errors"):
        case Stored("HeldOutErrors", errors):
            # de4ffd3 tested its quantifier and its intervals too little to trust either.
            stored.fields |= {"quantifier": None, "errors": _untested_errors(errors)}
    match stored.fields.get("quantifier"):
        case Stored("GuardedEM"):
            stored.fields["quantifier"] = Stored("PCC")
    return stored


def _untested_errors(old: dict[str, Any]) -> Stored:
    """Errors that are worth no groups."""
    unknown = np.ones(old["truths"].shape[1])
    arrays = ["label_counts", "mean_answers", "slopes", "row_error", "group_error", "cluster_error"]
    fields = {
        "unit": "rows",
        "independent": 0,
        "real_groups": 0,
        "brands": None,
        "label_spread": old.get("label_spread", 1.0),
    }
    return Stored("ValidationErrors", fields | dict.fromkeys(arrays, unknown))


def _scenarios(stored: Stored) -> Stored:
    """e9e5733 kept each held-out sample's error, and its `GuardedEM` had the rows' variances."""
    old, guarded = stored.fields, stored.fields["guarded"].fitted
    groups, clusters = old["groups"], old["similar_texts"]
    row_error = (clusters or groups or old["drawn"]).fields["row_error"]
    fields = {
        "unit": old["unit"],
        "independent": old["independent"],
        "real_groups": len(groups.fields["sizes"]) if groups else 0,
        "label_counts": old["label_counts"],
        "mean_answers": guarded["prior_"],
        "slopes": guarded["answer_variance_"] / guarded["label_variance_"].clip(1e-9),
        "row_error": row_error,
        "group_error": _error_beyond_rows(groups.fields) if groups else 0 * row_error,
        "cluster_error": _error_beyond_rows(clusters.fields) if clusters else 0 * row_error,
        "brands": guarded["signatures_"] if old["unit"] == "rows" else None,
        "label_spread": old["label_spread"],
    }
    return Stored("ValidationErrors", fields)


def _error_beyond_rows(old: dict[str, Any]) -> np.ndarray:
    """The error on a group as a whole, as e9e5733 worked it out from a `HeldOutErrors`."""
    estimates, sizes = old["estimates"], old["sizes"]
    variability = (estimates + 0.03) * (1.03 - estimates)
    excess = (old["truths"] - estimates) ** 2 / variability - old["row_error"] / sizes[:, None]
    weights = (sizes / (sizes + 20)) ** 2
    weights /= weights.sum()
    mean = weights @ excess
    return np.maximum(mean, np.sqrt(weights**2 @ (excess - mean) ** 2))


def _signatures(stored: Stored) -> Stored:
    del stored.fitted["unlearnt_effects_"]
    return Stored("Brands", fitted=stored.fitted)


def _share_answers(stored: Stored) -> Stored:
    if "favoured" in stored.fields:
        stored.fields["chosen"] = stored.fields.pop("favoured")
    return stored


# By the stored name of the class. One whose name is still in use must leave today's form as it is.
_MIGRATIONS: dict[str, Callable[[Stored], Stored]] = {
    "Predictor": _predictor,
    "Scenarios": _scenarios,
    "Signatures": _signatures,
    "ShareAnswers": _share_answers,
}

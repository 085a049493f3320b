"""The columns that a student's rows have besides the usual ones. Other rows may lack them.

`teacher` names the model that labelled a row, and is empty if a person did. `p_0`, `p_1` and so on
are a teacher's probabilities, if it gave any. `weight` is how often a row counts in training.
"""

import numpy as np
import pandas as pd

TEACHER, WEIGHT = "teacher", "weight"


def by_teacher(rows: pd.DataFrame) -> np.ndarray:
    """Whether a teacher, and not a person, labelled each row."""
    if TEACHER not in rows:
        return np.zeros(len(rows), dtype=bool)
    return (rows[TEACHER].fillna("") != "").to_numpy()


def teacher_of(rows: pd.DataFrame) -> str | None:
    taught = by_teacher(rows)
    return rows[TEACHER][taught].iloc[0] if taught.any() else None


def doubt_of_taught_rows(student: str, count: int) -> str:
    return (
        f"{student} learnt its teacher's answers for {count:,} of these texts, and mostly repeats "
        "them. On new texts it may score very differently, so judge it on some of those too."
    )


def probability_columns(label_count: int) -> list[str]:
    return [f"p_{rank}" for rank in range(label_count)]


def soft_targets(rows: pd.DataFrame, one_hot: np.ndarray) -> np.ndarray:
    """The teacher's probabilities where a row has them, and else its own label."""
    given = rows.reindex(columns=probability_columns(one_hot.shape[1])).to_numpy(float)
    return np.where(np.isnan(given), one_hot, given)


def repeats(rows: pd.DataFrame) -> np.ndarray:
    """How often to train on each row. Repeating a row weights it for every kind of model."""
    if WEIGHT not in rows:
        return np.ones(len(rows), dtype=int)
    weights = rows[WEIGHT].fillna(1).to_numpy(int)
    return weights // weights.min()

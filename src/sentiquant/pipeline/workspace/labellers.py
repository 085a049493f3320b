"""Who labelled a student's rows, and so what its validation scores mean."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from sentiquant.data.teaching import by_teacher, teacher_of
from sentiquant.pipeline.workspace.folder import UNSCORED, Workspace

AGREEMENT = (
    "The cv scores are agreement with the teacher, whose labels stand in for the true ones. They "
    "don't show how often the model is right."
)


@dataclass(frozen=True)
class Labellers:
    teacher: str | None
    teachers_rows: int
    human_rows: int
    teacher_validates: bool  # if not, people's labels do

    @classmethod
    def of(cls, validating: pd.DataFrame, unscored: pd.DataFrame) -> Self:
        rows = pd.concat([validating, unscored])
        taught = int(by_teacher(rows).sum())
        return cls(teacher_of(rows), taught, len(rows) - taught, bool(by_teacher(validating).any()))

    @classmethod
    def of_task(cls, workspace: Workspace, name: str) -> Self | None:
        """From the prepared rows, or None if they are no student's."""
        folder = workspace.output(name, "data")
        paths = [folder / f"{part}.parquet" for part in ("train", UNSCORED)]
        return cls.of(*map(pd.read_parquet, paths)) if paths[1].exists() else None

    def reworded(self, meaning: object) -> str:
        """What a metric measures in validation, where the teacher may stand in for the truth."""
        if not self.teacher_validates:
            return str(meaning)
        return str(meaning).replace("rightly", "as the teacher did").replace("true", "teacher's")

    @property
    def counts(self) -> str:
        people = f"{self.human_rows:,} by people" if self.human_rows else "none by people"
        return f"{self.teachers_rows:,} rows model-labelled by the teacher, and {people}"

    @property
    def meaning_of_scores(self) -> str:
        if self.teacher_validates:
            return AGREEMENT
        return f"The cv scores are by the {self.human_rows:,} rows that people labelled."

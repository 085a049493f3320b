"""The rows that a system learnt from, as its run and its card describe them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mlflow.entities import Dataset
from pyarrow import parquet

from sentiquant import storage
from sentiquant.pipeline.workspace.folder import Workspace


@dataclass(frozen=True)
class TrainingData:
    root: Path
    counts: dict[Path, int]  # the rows of each prepared file; the first file's validated the system
    checksums: list[str]

    @classmethod
    def of(cls, workspace: Workspace, task: str, key: str | None) -> Self:
        """Those of an experiment and any members, or with no `key` those of the baseline."""
        params, files = workspace.params, [workspace.output(task, "data", "train.parquet")]
        for part in [key, *params.experiments[key].members] if key else []:
            loan = params.borrowed.get(part)
            files += workspace.training_files(loan.experiment if loan else part)
        counts = {file: rows for file in files if (rows := parquet.read_metadata(file).num_rows)}
        return cls(workspace.root, counts, list(map(storage.checksum, counts)))

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def hash(self) -> str:
        return storage.digest(self.checksums) if len(self.counts) > 1 else self.validation_hash

    @property
    def validation_hash(self) -> str:
        """Two systems' cv scores compare if this is equal, whatever else they learnt from."""
        return self.checksums[0][:16]

    @property
    def dataset(self) -> Dataset:
        first, *others = (file.relative_to(self.root) for file in self.counts)
        return Dataset(
            name=f"{self.rows:,} training rows",
            digest=self.hash,
            source_type="local",
            source=json.dumps({"uri": (first.parent if others else first).as_posix()}),
            profile=json.dumps({"num_rows": self.rows}),
        )

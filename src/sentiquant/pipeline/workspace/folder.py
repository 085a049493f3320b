"""A folder with `params.yaml` and `dvc.yaml`, and where each stage puts its outputs."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from sentiquant.errors import NoWorkspaceError
from sentiquant.pipeline.workspace.schema import Params, read_params
from sentiquant.runtime.libraries import library_versions
from sentiquant.storage import digest

UNSCORED = "unscored"  # a student's rows that train it, and don't validate it


def team_uri() -> str | None:
    """The MLflow store that takes the place of the workspace's own."""
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls) -> "Workspace":
        """The workspace that the current folder is in."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "params.yaml").is_file() and (folder / "dvc.yaml").is_file():
                return cls(folder)
        raise NoWorkspaceError(
            f"{Path.cwd()} is not in a workspace (a folder with params.yaml and dvc.yaml). "
            "Change to one, or make one with `sentiquant init`."
        )

    @cached_property
    def params(self) -> Params:
        return read_params(self.root / "params.yaml")

    @property
    def home(self) -> Path:
        """Where the stores live. A queued DVC experiment runs in a copy that is then deleted."""
        return Path(os.environ.get("DVC_ROOT", self.root))

    @property
    def cache(self) -> Path:
        """The folder for encoders' outputs. Other revisions or libraries get another folder."""
        from sentiquant.models.families import FAMILIES  # slow to import

        revisions = {name: each.revision for name, each in FAMILIES.items() if each.needs_encoders}
        libraries = [library_versions().get(name) for name in ("torch", "transformers")]
        return self.home / ".cache" / digest(revisions, libraries)

    def output(self, task: str, *parts: str) -> Path:
        return self.root.joinpath("outputs", task, *parts)

    def training_files(self, key: str) -> list[Path]:
        """The prepared rows that an experiment learns from: its task's, then unscored ones."""
        experiment = self.params.experiments[key]
        names = ["train"]
        if self.params.tasks[experiment.task].teacher:
            names.append(UNSCORED)
        if experiment.extra:
            names.append(f"extra-{experiment.extra}")
        return [self.output(experiment.task, "data", f"{name}.parquet") for name in names]

    def teacher_answers(self, task: str) -> Path:
        return self.output(task, "teacher", "answers.parquet")

    def teacher_record(self, task: str) -> Path:
        """The file with the teacher's name, prompt and cost. It is `{}` if there is no teacher."""
        return self.output(task, "teacher", "teacher.json")

    def recipe(self, stage: str, key: str) -> Path:
        return self.output("_recipes", stage, f"{key}.json")

    def database(self, name: str, create: Callable[[str], None]) -> str:
        """The URI of a SQLite store. A missing one is made under a lock, and then renamed."""
        path = self.home / name
        with FileLock(f"{path}.lock"):
            if not path.exists():
                draft = path.with_name(f"{name}.new")
                for leftover in self.home.glob(f"{draft.name}*"):
                    leftover.unlink()
                create(sqlite_uri(draft))
                with draft.open("r+b") as written:
                    os.fsync(written)
                draft.rename(path)
        return sqlite_uri(path)

"""A note of the last publishing, by which a `dvc repro` with nothing to do never opens MLflow."""

from importlib.metadata import version
from pathlib import Path

from sentiquant import storage
from sentiquant.files.atomic import atomic
from sentiquant.pipeline.workspace.folder import Workspace, team_uri

_REVISION = 2  # raise it when the same outputs are to be published differently
_STORES = ("mlflow.db", "mlflow.db-wal", "promotions.json")


class Receipt:
    """The last summary. It is valid until a file that publishing reads or writes changes."""

    def __init__(self, workspace: Workspace, tasks: list[str]) -> None:
        self._workspace, self._tasks = workspace, tasks
        self._path = workspace.home / "mlflow.db.published"

    def read(self) -> str | None:
        """The summary, if it is still valid. A team's server may have changed, so it has none."""
        if team_uri() or not self._path.exists():
            return None
        state, _, summary = self._path.read_text(encoding="utf-8").partition("\n")
        return summary if state == self._state() else None

    def write(self, summary: str) -> None:
        if not team_uri():
            with atomic(self._path) as draft:
                draft.write_text(f"{self._state()}\n{summary}", encoding="utf-8")

    def _state(self) -> str:
        workspace = self._workspace
        files = [workspace.root / "params.yaml", *(workspace.home / name for name in _STORES)]
        for task in self._tasks:
            files += sorted(workspace.output(task).rglob("*"))
        marks = [_mark(path) for path in files if path.is_file()]
        return storage.digest(_REVISION, version("mlflow"), self._tasks, marks)


def _mark(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns

"""Opening a workspace's MLflow store, or a team's server."""

import logging
import os
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import mlflow
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from sqlalchemy import Engine, event
from sqlalchemy.exc import SQLAlchemyError

from sentiquant.errors import InputError, without_address
from sentiquant.pipeline.workspace.folder import Workspace, team_uri

DATABASE, ARTIFACTS = "mlflow.db", "mlruns"
_ARTIFACT_PATHS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}

for _logger in ("mlflow", "alembic"):
    logging.getLogger(_logger).setLevel(logging.ERROR)
# By default MLflow retries a server that is down for four minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_UV_AUTO_DETECT", "false")


def artifact_root(home: Path) -> str:
    """The artifacts' folder, escaped if need be, as MLflow reads even a plain path as a URI."""
    folder = home / ARTIFACTS
    return folder.as_uri() if set(str(folder)) & set("%?#;") else str(folder)


def store_uri(workspace: Workspace | None) -> str:
    if uri := team_uri():
        return uri
    assert workspace
    artifacts = artifact_root(workspace.home)

    def create(uri: str) -> None:
        with _without_syncing():
            SqlAlchemyStore(uri, artifacts).engine.dispose()

    with explained():
        uri = workspace.database(DATABASE, create)
        _follow_move(workspace.home / DATABASE, artifacts)
    return uri


def connect(workspace: Workspace | None) -> MlflowClient:
    uri = store_uri(workspace)
    with explained():
        try:
            return MlflowClient(uri, uri)
        except MlflowException as error:
            if "out-of-date database schema" in error.message:
                raise InputError(_how_to_migrate(workspace, uri)) from error
            raise


@contextmanager
def as_default(client: MlflowClient) -> Iterator[None]:
    """Make the client's store the default in a block, for functions that take no client."""
    before = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    mlflow.set_tracking_uri(client.tracking_uri)
    try:
        yield
    finally:
        mlflow.set_tracking_uri(before)  # type: ignore[arg-type]  # None unsets it


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error) as error:
        reason = without_address(str(error).splitlines()[0], team_uri() or "")[:300]
        if team_uri():
            where, fix = "at MLFLOW_TRACKING_URI", "Check that it is up"
        else:
            where, fix = f"in {DATABASE}", "Check the disk's free space"
        raise InputError(
            f"The MLflow store {where} failed: {reason}\n{fix}, and run the command again. "
            "Trained models are kept, and no champion has changed."
        ) from error


@contextmanager
def _without_syncing() -> Iterator[None]:
    """Don't wait for the disk after each of the many migrations that make a new database."""

    def on_connect(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = OFF")

    event.listen(Engine, "connect", on_connect)
    try:
        yield
    finally:
        event.remove(Engine, "connect", on_connect)


def _how_to_migrate(workspace: Workspace | None, uri: str) -> str:
    """Instructions to migrate. It isn't automatic, as the older MLflow can't open the result."""
    if workspace and not team_uri():
        database = str(workspace.home / DATABASE)
        backup = shlex.join(["cp", database, f"{database}.backup"])
        command = f"{backup} && {shlex.join(['mlflow', 'db', 'upgrade', uri])}"
    else:
        command = 'mlflow db upgrade "$MLFLOW_TRACKING_URI"'
    return (
        f"The MLflow database is from another version of MLflow than this one, {mlflow.__version__}"
        ". If that was a newer one, install it again. Otherwise back the database up, and migrate "
        f"it:\n  {command}"
    )


def _follow_move(database: Path, artifacts: str) -> None:
    """Correct the absolute paths that MLflow stores, if the workspace has moved."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
        old = os.path.dirname(connection.execute(query).fetchone()[0])  # noqa: PTH120
        if old == artifacts or not old.endswith(ARTIFACTS):
            return
        for table, column in _ARTIFACT_PATHS.items():
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column}, 1, length(:old)) = :old",
                {"old": old, "new": artifacts},
            )

"""Where finished trials are kept: SQLite in the workspace, or PostgreSQL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import optuna
from optuna.exceptions import StorageInternalError
from optuna.trial import FrozenTrial
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from sentiquant.errors import InputError, require, without_address
from sentiquant.pipeline.workspace.folder import Workspace

VARIABLE = "SENTIQUANT_STUDIES"
_SECONDS_TO_CONNECT = "4"


def store_uri(workspace: Workspace) -> str:
    if not (given := os.environ.get(VARIABLE)):
        return workspace.database("studies.db", _create)
    require("psycopg", "cluster")
    try:
        url = make_url(given)
        if not url.get_backend_name().startswith("postgres"):
            raise ValueError
    except (SQLAlchemyError, ValueError):
        raise InputError(
            f"{VARIABLE} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
        ) from None
    query = {"connect_timeout": _SECONDS_TO_CONNECT, **url.query}
    return url.set("postgresql+psycopg", query=query).render_as_string(hide_password=False)


class StoredStudy:
    """A study's finished trials. Runs that share it draw the same ones, so they can't clash."""

    def __init__(self, uri: str, name: str, direction: Literal["maximize", "minimize"]) -> None:
        with _explained():
            # A trial can outlast an idle connection.
            storage = optuna.storages.RDBStorage(uri, {"pool_pre_ping": True})
            self._study = optuna.create_study(
                storage=storage, study_name=name, direction=direction, load_if_exists=True
            )

    def trials(self) -> dict[int, FrozenTrial]:
        with _explained():
            stored = self._study.get_trials(deepcopy=False)
        return {trial.user_attrs["number"]: trial for trial in reversed(stored)}

    def add(self, number: int, trial: FrozenTrial) -> dict[int, FrozenTrial]:
        """Store a trial unless another run has, and return all the trials."""
        if number not in self.trials():
            trial.set_user_attr("number", number)
            with _explained():
                self._study.add_trial(trial)
        return self.trials()


def _create(uri: str) -> None:
    with _explained():
        optuna.storages.RDBStorage(uri).engine.dispose()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, StorageInternalError) as error:
        reason, fix = str(error.__cause__ or error).splitlines()[0], "the disk's free space"
        if given := os.environ.get(VARIABLE):
            reason = without_address(reason.rpartition("failed: ")[2], given)
            fix = f"{VARIABLE}, and that the database is up"
        raise InputError(
            f"The Optuna store failed: {reason}. Check {fix}, and run the command again; "
            "finished trials are kept."
        ) from None

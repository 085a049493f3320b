"""From what a user chooses to answer with, to its scorer."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, get_args

from sentiquant.analysis.scan.workers import ALONE, Workers
from sentiquant.analysis.scorers.base import SYNTHETIC, Scorer
from sentiquant.analysis.scorers.column import open_column
from sentiquant.analysis.scorers.hub import HUB_PREFIX, OFF_THE_SHELF, open_classifier
from sentiquant.analysis.scorers.trained import with_cache
from sentiquant.data.guess import scale_option
from sentiquant.errors import InputError, NoWorkspaceError
from sentiquant.files.source import Table
from sentiquant.predictor import Predictor
from sentiquant.scales import Label, Scale, is_same_scale, make_scale
from sentiquant.storage import ARRAYS, MANIFEST, STRUCTURE
from sentiquant.text.encoders.transformer import Precision


class NoModelError(InputError):
    """None was named, and there is no workspace to have a champion."""


class Opened(NamedTuple):
    scorer: Scorer
    description: str  # a few words that say which it is
    notes: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Choice:
    """By default, the workspace's champion."""

    model: str | Path | None = None
    predicted: str | None = None
    label: str | None = None
    scale: str | Sequence[Label] | None = None
    missing: Sequence[Label] = ()
    precision: Precision | None = None
    allow_pickle: bool = False
    cache: bool = True

    def __post_init__(self) -> None:
        if sum(map(bool, (self.model, self.predicted, self.label))) > 1:
            raise InputError("Give only one of --model, --predicted and --label.")
        if self.precision not in (None, *get_args(Precision)):
            raise InputError(f"--precision is float32 or int8, not {self.precision!r}.")
        if self.precision and not self.classifier:
            raise InputError(
                "--precision is for --model off-the-shelf or hf:NAME. A model that you train "
                "takes it from `precision` in params.yaml."
            )

    @property
    def column(self) -> str | None:
        return self.predicted or self.label

    @property
    def asked_scale(self) -> Scale | None:
        if self.scale is None:
            return None
        return make_scale(scale_option(self.scale))

    def open(self, table: Table, workers: Workers = ALONE) -> Opened:
        if not self.column:
            return self.open_model()
        scorer, notes = open_column(
            table,
            self.column,
            self.asked_scale,
            is_true=bool(self.label),
            missing=self.missing,
            workers=workers,
        )
        return Opened(scorer, scorer.rater.description, notes)

    def open_model(self) -> Opened:
        scale = self.asked_scale
        if name := self.classifier:
            scorer, notes = open_classifier(
                name,
                scale,
                precision=self.precision or "float32",
                allow_pickle=self.allow_pickle,
                cache=self.cache,
            )
            return Opened(scorer, scorer.rater.description, notes)
        predictor, description = find_predictor(self.model)
        if scale and not is_same_scale(scale, predictor.scale):
            raise InputError(
                f"{description} was trained and tested on the scale {predictor.scale}, and "
                "answers on no other. Drop --scale, or use --model off-the-shelf."
            )
        notes = [SYNTHETIC] if predictor.synthetic else []
        return Opened(with_cache(predictor, on=self.cache), description, notes)

    def open_for_a_sheet(self) -> Opened | None:
        """Drawing needs no model. One at hand gives its scale, and the rows that it trained on."""
        if self.model or not (self.scale or self.predicted):
            with suppress(NoModelError):
                return self.open_model()
        return None

    @property
    def classifier(self) -> str | None:
        """Its name on the Hub, or its folder."""
        if not isinstance(self.model, str) or saved_folder(Path(self.model)):
            return None
        if self.model == "off-the-shelf":
            return OFF_THE_SHELF
        if self.model == HUB_PREFIX:
            raise InputError("After hf: comes a name on the Hugging Face Hub, or a folder.")
        return self.model.removeprefix(HUB_PREFIX) if self.model.startswith(HUB_PREFIX) else None


def find_predictor(model: str | Path | None) -> tuple[Predictor, str]:
    """A trained one, and a few words that say which it is."""
    folder = Path(model or "")
    if model and (saved := saved_folder(folder)):
        predictor = Predictor.load(saved)
        return predictor, f"{predictor.task} ({predictor.system}), from {folder.resolve().name}"
    if model and (folder / "config.json").is_file() and not (folder / "params.yaml").is_file():
        raise InputError(f"{model} looks like a Hugging Face model. Name it as hf:{model}")

    # A folder loads without these, and so without MLflow.
    from sentiquant.pipeline.promotion.champions import Champions
    from sentiquant.pipeline.tracking.versions import Versions
    from sentiquant.pipeline.workspace.folder import Workspace

    if model and (folder / "params.yaml").is_file():
        versions, name = Versions(Workspace(folder.resolve())), None
    elif model and (isinstance(model, Path) or str(model).startswith((".", "/"))):
        raise InputError(f"{model} is not a folder with a saved model. Check the path.")
    else:
        name = str(model) if model else None
        try:
            versions = Versions.nearby()
        except NoWorkspaceError as error:
            raise _no_model(name, error) from None
    version = versions.resolve(name)
    if (workspace := versions.workspace) and version.name in workspace.params.registered:
        Champions(workspace, versions, version.name).notice()
    predictor = versions.load(version)
    if version.facts.get("synthetic"):  # an earlier release's model doesn't know
        predictor = replace(predictor, synthetic=True)
    return predictor, str(version)


def saved_folder(folder: Path) -> Path | None:
    """Where the predictor is, in its own folder or in that of an MLflow model."""
    for candidate in (folder, folder / "artifacts" / "predictor"):
        if any((candidate / name).exists() for name in (MANIFEST, STRUCTURE, ARRAYS)):
            return candidate
    return None


def _no_model(name: str | None, outside: NoWorkspaceError) -> InputError:
    if name:
        return InputError(f"{outside} For a model on the Hugging Face Hub, write hf:ORG/NAME.")
    return NoModelError(
        f"No model is named, and {Path.cwd()} is not in a workspace. With labelled texts, "
        "`sentiquant init` trains one. With none, start with the model `off-the-shelf`."
    )

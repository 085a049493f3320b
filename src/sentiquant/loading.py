"""From the model that a user names, to its scorer."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sentiquant.analysis.request import Request, is_an_llm
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.column_scale import asked_scale
from sentiquant.analysis.scorers.hub import HUB_PREFIX, OFF_THE_SHELF, open_hub_scorer
from sentiquant.analysis.scorers.llm.scorer import open_llm_scorer
from sentiquant.analysis.scorers.trained import TrainedScorer, cache_for
from sentiquant.data.themes import THEME_PARTS, theme_tasks
from sentiquant.errors import InputError, NoWorkspaceError
from sentiquant.pipeline.lazy_themes import LazyThemes, Opener
from sentiquant.predictor import Predictor
from sentiquant.scales import is_same_scale
from sentiquant.storage import ARRAYS, MANIFEST, STRUCTURE

if TYPE_CHECKING:
    from sentiquant.pipeline.tracking.versions import Version, Versions


class FoundModel(NamedTuple):
    predictor: Predictor
    name: str  # a few words that say which it is
    theme_openers: Mapping[str, Opener]  # by part, if both models for its themes are at hand


class NoModelError(InputError):
    """No model was named, and there is no workspace to have a champion."""


def open_model(request: Request) -> Scorer | None:
    """The request's model, which is by default the champion. None if a column is to answer."""
    scale, cache = asked_scale(request), not request.no_cache
    refuse_unused_options(request, [request.model])
    if name := hub_name(request.model):
        precision, allow_pickle = request.precision or "float32", request.allow_pickle
        return open_hub_scorer(
            name, scale, precision=precision, allow_pickle=allow_pickle, cache=cache
        )
    if is_an_llm(request.model):
        return open_llm_scorer(request)
    if request.column:
        return None
    predictor, name, theme_openers = find_model(request.model)
    if scale and not is_same_scale(scale, predictor.scale):
        raise InputError(
            f"{name} was trained and tested on the scale {predictor.scale}, and answers on no "
            "other. Drop --scale, or use --model off-the-shelf."
        )
    scorer = TrainedScorer.of(predictor, name, cache_for(predictor, on=cache))
    if not theme_openers:
        return scorer
    themes = LazyThemes(theme_openers, predictor.scale, cache).as_theme_models()
    return replace(scorer, description=replace(scorer.description, theme_models=themes))


def refuse_unused_options(request: Request, models: Sequence[str | Path | None]) -> None:
    if request.instructions and not any(map(is_an_llm, models)):
        raise InputError("--instructions is for --model llm:NAME. No other model reads them.")
    if request.precision and not any(map(hub_name, models)):
        raise InputError(
            "--precision is for --model off-the-shelf or hf:NAME. A model that you train "
            "takes it from `precision` in params.yaml."
        )


def model_for_a_sheet(request: Request) -> Scorer | None:
    """A sheet needs no model. One at hand gives its scale, and the rows that it trained on."""
    if request.model or not request.scale:
        with suppress(NoModelError):
            return open_model(request)
    return None


def hub_name(model: str | Path | None) -> str | None:
    """The name on the Hub, or the folder, of a Hugging Face classifier. None for any other."""
    if not isinstance(model, str) or saved_folder(Path(model)):
        return None
    if model == "off-the-shelf":
        return OFF_THE_SHELF
    if model == HUB_PREFIX:
        raise InputError("After hf: comes a name on the Hugging Face Hub, or a folder.")
    return model.removeprefix(HUB_PREFIX) if model.startswith(HUB_PREFIX) else None


def find_model(model: str | Path | None) -> FoundModel:
    if is_an_llm(model):
        raise InputError(
            f"{model} is an LLM, and this needs a trained model. `sentiquant init --teacher "
            f"{model}` trains one on its answers."
        )
    folder = Path(model or "")
    if model and (saved := saved_folder(folder)):
        parts = {part: (saved / part).resolve() for part in THEME_PARTS}
        openers = {p: partial(_from_folder, at, at.name) for p, at in parts.items() if at.is_dir()}
        return FoundModel(*_from_folder(saved, folder.resolve().name), _if_both(openers))
    if model and (folder / "config.json").is_file() and not (folder / "params.yaml").is_file():
        raise InputError(f"{model} looks like a Hugging Face model. Name it as hf:{model}")

    # A folder loads without these, and so without MLflow.
    from sentiquant.pipeline.tracking.versions import CHAMPION, Versions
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
    version, openers = versions.resolve(name), {}
    with suppress(InputError):  # most commands need no themes, and must not fail over them
        for part, task in theme_tasks(version.name).items():
            if champion := versions.with_alias(task, CHAMPION):
                root = versions.workspace.root if versions.workspace else None
                openers[part] = partial(_from_registry_at, root, f"{task}/{champion.number}")
    return FoundModel(*_from_registry(versions, version), _if_both(openers))


def _if_both(openers: Mapping[str, Opener]) -> Mapping[str, Opener]:
    return openers if len(openers) == len(THEME_PARTS) else {}


def _from_folder(saved: Path, shown: str) -> tuple[Predictor, str]:
    predictor = Predictor.load(saved)
    return predictor, f"{predictor.task} ({predictor.system}), from {shown}"


def _from_registry_at(root: Path | None, reference: str) -> tuple[Predictor, str]:
    """Its arguments are plain, so that a worker can be sent them and not import MLflow."""
    from sentiquant.pipeline.tracking.versions import Versions
    from sentiquant.pipeline.workspace.folder import Workspace

    versions = Versions(Workspace(root) if root else None)
    return _from_registry(versions, versions.resolve(reference))


def _from_registry(versions: "Versions", version: "Version") -> tuple[Predictor, str]:
    from sentiquant.pipeline.promotion.champions import Champions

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

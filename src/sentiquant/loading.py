"""From what a user calls a model to its predictor."""

from pathlib import Path

from sentiquant.errors import InputError
from sentiquant.predictor import Predictor
from sentiquant.storage import ARRAYS, MANIFEST, STRUCTURE


def find_predictor(model: str | Path | None) -> tuple[Predictor, str]:
    """The predictor, and a few words that say which it is."""
    folder = Path(model or "")
    if model and (saved := saved_folder(folder)):
        predictor = Predictor.load(saved)
        return predictor, f"{predictor.task} ({predictor.system}), from {folder.resolve().name}"

    # A folder loads without these, and so without MLflow.
    from sentiquant.promotion.champions import Champions
    from sentiquant.tracking.versions import Versions
    from sentiquant.workspace.folder import Workspace

    if model and (folder / "params.yaml").is_file():
        versions, name = Versions(Workspace(folder.resolve())), None
    elif model and (isinstance(model, Path) or str(model).startswith((".", "/"))):
        raise InputError(f"{model} is not a folder with a saved model. Check the path.")
    else:
        versions, name = Versions.nearby(), str(model) if model else None
    version = versions.resolve(name)
    if (workspace := versions.workspace) and version.name in workspace.params.registered:
        Champions(workspace, versions, version.name).notice()
    return versions.load(version), str(version)


def saved_folder(folder: Path) -> Path | None:
    """Where the predictor is, in its own folder or in that of an MLflow model."""
    for candidate in (folder, folder / "artifacts" / "predictor"):
        if any((candidate / name).exists() for name in (MANIFEST, STRUCTURE, ARRAYS)):
            return candidate
    return None

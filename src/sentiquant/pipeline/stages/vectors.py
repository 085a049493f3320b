"""Make each set of word vectors that a task names, and check that it suits the texts."""

from typing import Any

from sentiquant import storage
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.schema import FileVectors, TrainedVectors
from sentiquant.text.encoders.origin import Origin

_ANCHORS = ("excellent", "poor")


def run(workspace: Workspace, name: str) -> None:
    summaries = {key: _make(workspace, name, key) for key in workspace.params.tasks[name].vectors}
    storage.write_json(summaries, workspace.output(name, "vectors", "summary.json"))


def _make(workspace: Workspace, name: str, key: str) -> dict[str, Any]:
    # These are slow to import, and most tasks have no vectors.
    import pandas as pd

    from sentiquant.text import vector_sources

    spec = workspace.params.tasks[name].vectors[key]
    texts = pd.read_parquet(workspace.output(name, "data", "train.parquet"))["text"].tolist()
    say(f"{name}: making the vectors {key}")
    summary: dict[str, Any] = {}
    if isinstance(spec, TrainedVectors):
        vectors = vector_sources.train_word2vec(
            texts,
            [workspace.root / path for path in spec.corpus],
            size=spec.size,
            epochs=spec.epochs,
            min_count=spec.min_count,
            seed=workspace.params.seed,
        )
    elif isinstance(spec, FileVectors):
        vectors = vector_sources.read_vectors(workspace.root / spec.path, spec.format, spec.limit)
    else:
        vectors = vector_sources.derive_from_encoder(
            spec.name, spec.size, allow_pickle=spec.allow_pickle
        )
        summary["hub_model"] = Origin.of(spec.name).pinned

    coverage = vector_sources.coverage(vectors, texts)
    covered = f"{coverage['token_coverage']:.0%} of the words in the training texts"
    if coverage["token_coverage"] < vector_sources.MIN_COVERAGE:
        raise InputError(
            f"tasks.{name}.vectors.{key}: these vectors cover only {covered}, so a model would "
            "learn next to nothing. Use vectors for the texts' language, or `source: train`."
        )
    nearest = {anchor: vectors.nearest(anchor) for anchor in _ANCHORS}
    say(f"  they cover {covered}, and {coverage['vocabulary_coverage']:.0%} of the vocabulary")
    for anchor, words in nearest.items():
        say(f"  nearest to {anchor}: {', '.join(words) or '(it has no vector)'}")
    storage.save(vectors, workspace.output(name, "vectors", key))
    return summary | {"coverage": coverage, "nearest": nearest}

"""What each model family and stage gives on tiny seeded inputs, and what its defaults are."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import safetensors.numpy

from sentiquant import storage
from sentiquant.data.tables import read_labelled
from sentiquant.metrics.leaderboard import load_boards
from sentiquant.models.ensemble import HELD_OUT_PREFIX
from sentiquant.models.families import FAMILIES, STORED_CLASSES
from sentiquant.pipeline.training.crossval import HeldOut
from sentiquant.pipeline.workspace import schema
from sentiquant.predictor import Predictor
from sentiquant.scales import ContinuousScale, OrderedScale
from sentiquant.text.vectors import WordVectors
from tests.encoders import save_encoder
from tests.workspaces import run_stages

INPUTS = Path(__file__).with_name("workspace")
_SCALES = {"labels": OrderedScale([1, 2, 3]), "range": ContinuousScale(0, 2)}
_ROWS_SCORED = 6
# Each family is fitted with those of these settings that it has: first small, and then varied too.
_SMALL = {"units": 4, "epochs": 2}
_VARIED = {
    "class_weight": "balanced",
    "remove_stop_words": True,
    "replace_aspect": True,
    "aspect_feature": True,
    "replace_positive": True,
    "replace_negative": True,
    "markers": True,
    "activation": "tanh",
    "learning_rate": 0.01,
    "mark_aspect": True,
    "read_aspect": True,
    "freeze_embeddings": False,
    "head": "svm",
}
_ONE_AT_A_TIME = {"labels": {"per_aspect", "focus_on_aspect"}, "range": {"focus_on_aspect"}}
_SECTIONS = {
    "teach": [schema.Teacher],
    "prepare": [schema.Data, schema.Columns, schema.Extra, schema.Folds],
    "vectors": [schema.TrainedVectors, schema.FileVectors, schema.EncoderVectors],
    "train": [schema.Experiment, schema.Range, schema.Tracking, schema.Tuning],
    "select": [schema.Task, schema.Shares],
}


def set_up(folder):
    root = shutil.copytree(INPUTS, folder / "workspace")
    encoder = root / "data" / "encoder"
    save_encoder(encoder, _rows(root)["text"], labels=2)
    # Drawn here, so that they don't depend on how a version of transformers initialises a model.
    weights, rng = safetensors.numpy.load_file(encoder / "model.safetensors"), _rng()
    for name, weight in sorted(weights.items()):
        if weight.ndim == 2:
            weights[name] = rng.normal(0, 0.2, weight.shape).astype(weight.dtype)
    safetensors.numpy.save_file(weights, encoder / "model.safetensors", {"format": "pt"})
    rows = _rows(root)
    saved = FAMILIES["svm"].build({}, _SCALES["labels"]).fit(rows[::2], rows["y"].to_numpy()[::2])
    storage.save(saved, root / "saved")
    return root


def defaults(name):
    if name in FAMILIES:
        family = FAMILIES[name]
        return {"folds": family.folds, "unpruned_epochs": family.unpruned_epochs} | {
            f"{setting}, for {kind}": default
            for kind, scale in _SCALES.items()
            if family.suits(scale)
            for setting, default in family.defaults(scale).items()
        }
    return {
        f"{section.__name__}.{key}": field.default
        for section in _SECTIONS.get(name, [])
        for key, field in section.model_fields.items()
        if not field.is_required() and not isinstance(field.default, schema.Section)
    }


def family_results(name, root):
    family, rows, results = FAMILIES[name], _rows(root), {}
    words = sorted({word for text in rows["text"] for word in text.lower().split()})
    vectors = WordVectors(words, _rng().normal(0, 0.6, (len(words), 4)).astype(np.float16))
    member_scores = _rng().normal(size=(len(rows), 2)) + rows[["y"]].to_numpy()
    rows = rows.join(pd.DataFrame(member_scores, rows.index).add_prefix(HELD_OUT_PREFIX))

    for kind, scale in _SCALES.items():
        if not family.suits(scale):
            continue
        small = _SMALL | {"encoder": str(root / "data" / "encoder"), "folder": str(root / "saved")}
        varied = small | _VARIED | {"n_features": 200 if scale.ordered else None}
        variants = {"small": small, "varied": varied}
        for setting in _ONE_AT_A_TIME[kind] & family.settings(scale).keys():
            variants[setting] = small | {setting: True}
        for variant, settings in variants.items():
            known = {key: settings[key] for key in settings.keys() & family.settings(scale).keys()}
            model = family.build(known, scale, vectors=vectors)
            with _on_a_plain_cpu():
                model.fit(rows, rows["y"].to_numpy())
                if family.stacks:
                    scores = model.estimators[0].scores(member_scores)
                else:
                    scores = model.seed_scores(rows)[0]
            results[f"{kind}, {variant}"] = _summary(scores)
    return results


def stage_results(root):
    """For all stages, from one run. The working folder must be `root`."""
    run_stages(root, last="report")
    outputs = root / "outputs"
    return {
        "teach": dict(_taught(outputs)),
        "prepare": dict(_prepared(outputs)),
        "vectors": dict(_vectors(outputs)),
        "train": dict(_trained(outputs, root)),
        "borrow": dict(_held_out(outputs / "tweets" / "models" / "loan")),
        "select": dict(_boards(outputs, "selection", "cv")) | dict(_predictors(outputs)),
        "evaluate": dict(_boards(outputs, "evaluation", "test")),
        "report": dict(_reports(outputs)),
    }


@contextmanager
def _on_a_plain_cpu():
    """A GPU draws other random numbers, and bfloat16 gives other digits."""
    with patch("torch.cuda.is_available", lambda: False), patch("torch.cpu.get_capabilities", dict):
        yield


def _taught(outputs):
    answers = pd.read_parquet(outputs / "student" / "teacher" / "answers.parquet")
    yield "answers", _summary(answers[["y", "p_0", "p_1", "p_2"]])


def _prepared(outputs):
    for path in [*outputs.glob("*/data/*"), *outputs.glob("*/test/*")]:
        table = pd.read_parquet(path).to_csv(lineterminator="\n")
        yield path.relative_to(outputs).as_posix(), storage.digest(table)


def _vectors(outputs):
    for manifest in outputs.glob("shop/vectors/*/manifest.json"):
        vectors = storage.load(manifest.parent, STORED_CLASSES)
        yield f"{manifest.parent.name} words", storage.digest(list(vectors.words))
        yield manifest.parent.name, _summary(vectors.matrix)


def _trained(outputs, root):
    for log in outputs.glob("*/logs/*/log.json"):
        key = log.parent.name
        folder = log.parents[2] / "models" / key
        yield from _held_out(folder)
        if (folder / "model").exists():
            model = storage.load(folder / "model", STORED_CLASSES)
            yield f"{key} final", _summary(model.seed_scores(_rows(root))[-1])
        for trial in storage.read_json(log)["trials"]:
            figures = [trial["settings"]["C"], trial["scores"]["mae"]]
            yield f"{key} trial {trial['number']}", _numbers(figures)


def _held_out(folder):
    for path in folder.glob("held_out/*"):
        held_out = HeldOut.load(path)
        yield f"{folder.name} {path.stem}, rows", storage.digest(held_out.folds.tolist())
        yield f"{folder.name} {path.stem}", _summary(held_out.scores[held_out.covered])


def _boards(outputs, folder, split):
    for path in outputs.glob(f"*/{folder}"):
        for board in load_boards(path):
            if split not in board.splits:
                continue
            for system, scores in board.scores().items():
                views = [scores[split], *board.details()[system][split].values()]
                yield f"{board.name} {system}", _numbers([view[board.metric] for view in views])


def _predictors(outputs):
    for task in ("shop", "tweets", "headlines"):
        for folder in (outputs / task / "selection" / task).iterdir():
            predictor, name = Predictor.load(folder), f"{task} {folder.name}"
            errors, drift = predictor.errors, predictor.drift
            yield f"{name} quantifier", type(predictor.quantifier_in_use).__name__
            if predictor.calibration:
                yield f"{name} calibration", _numbers(predictor.calibration.coef_[-1])
            for part in ("slopes", "row_error", "group_error", "cluster_error"):
                yield f"{name} {part}", _numbers(getattr(errors, part))
            yield f"{name} drift", _numbers([*drift.mean_, *np.sqrt(drift.between_)])


def _reports(outputs):
    for page in outputs.glob("*/report.html"):
        task = page.parent
        figures = sorted(
            path.relative_to(task).as_posix() for path in task.glob("figures/**/*.png")
        )
        yield f"{task.name} figures", storage.digest(figures)
        cells = " ".join(re.findall(r"<td.*?</td>", page.read_text(), re.DOTALL))
        yield f"{task.name} tables", _numbers(list(map(float, re.findall(r"-?\d\.\d{3,}", cells))))


def _rows(root):
    columns = {"text": "Review", "label": "Stars", "aspect": "Brand"}
    return read_labelled(root / "data" / "train.csv", columns, _SCALES["labels"], "utf-8")[0]


def _summary(scores):
    """The first rows, and totals that a change to any other row would move."""
    scores = np.asarray(scores, dtype=float)
    signs = _rng().choice([-1, 1], len(scores))
    return _numbers([*scores[:_ROWS_SCORED].ravel(), *(signs @ scores / np.sqrt(len(scores)))])


def _numbers(values):
    return np.round(np.asarray(values, dtype=float), 5).tolist()


def _rng():
    return np.random.RandomState(0)  # whose stream NumPy never changes

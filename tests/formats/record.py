"""Record a tiny model of each family, trained on the synthetic sample, with its answers.

Run `python -m tests.formats.record` when a stored class or a format version is added. It never
touches a model that is already recorded: those stand for what users have saved.
"""

import shutil
import tempfile
from contextlib import chdir
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from safetensors.numpy import save_file

import sentiquant
from sentiquant import storage
from sentiquant.analysis.scorers.trained import TrainedScorer
from sentiquant.models.saved import STARTING_MODEL
from sentiquant.pipeline.semeval.sample import write_sample
from sentiquant.predictor import Predictor
from sentiquant.storage import FORMAT_VERSION
from tests.encoders import save_encoder
from tests.workspaces import run_stages

ROWS = pd.DataFrame(
    {
        "text": [
            "what a superb show from belix :) #belix",
            "the menu was not good @user1 http://example.com/1",
            "Belix beats Corex & Co. this year",
            "Corex & Co. posts dire results, profit falls 12%",
        ],
        "aspect": ["belix", "", "Belix", "Corex & Co."],
    }
)
_NGRAMS = {"n_features": 60, "class_weight": "balanced"}
_LETTERS = {"unigrams": False, "bigrams": False, "trigrams": False, "char_ngrams": 1}
_LSTM = {"units": 3, "epochs": 3, "mark_aspect": True}
_BERT = {"encoder": "data/bert"}
_POSTER = {"replace_aspect": True, "replace_positive": True, "aspect_feature": True}
# Each task has one experiment, so that the quantifiers are spread over the models.
_MODELS = {
    "svm": ("svm", _NGRAMS, "acc"),
    "bbtor": ("bbtor", _NGRAMS, "arc"),
    "ddag": ("ddag", _NGRAMS | {"remove_stop_words": True}, "pacc"),
    "svorim": ("svorim", _NGRAMS, "cc"),
    "elstm-ordered": ("elstm", _LSTM, "pcc"),
    "svr": ("svr", _POSTER | {"bigrams": False}, None),
    "slstm": ("slstm", _LSTM, None),
    "elstm": ("elstm", _LSTM, None),
    "encoder": ("encoder", _BERT | {"epochs": 1}, None),
    "encoder-ordered": ("encoder", _BERT | {"epochs": 1}, "pcc"),
    "embedding": ("embedding", _BERT | {"head": "bbtor"}, "cc"),
    "embedding-pooled": ("embedding", {"encoder": "data/pooled"}, "cc"),
    "pretrained": ("pretrained", _BERT, None),
    "ensemble": ("ensemble", {}, "pacc"),
    "svm-em": ("svm", _NGRAMS, "em"),
    "svm-oacc": ("svm", _NGRAMS, "oacc"),
    "svm-opacc": ("svm", _NGRAMS, "opacc"),
    "svm-parc": ("svm", _NGRAMS, "parc"),
    "svm-poly": ("svm", _NGRAMS, "poly"),
    "svm-gem": ("svm", _NGRAMS | {"remove_stop_words": True}, "gem"),
    "svm-brands": ("svm", _NGRAMS, "pcc"),
    "svr-intervals": ("svr", _POSTER | {"bigrams": False}, None),
    "svm-per-aspect": ("svm", _LETTERS | {"per_aspect": True}, "pcc"),
    "svr-focused": ("svr", _LETTERS | {"focus_on_aspect": True}, None),
    "ridge": ("ridge", _LETTERS, "pcc"),  # a student
    "saved": ("saved", {}, "pcc"),
    "encoder-int8": ("encoder", _BERT | {"epochs": 1, "precision": "int8"}, None),
}


def answers(folder):
    """Its rows and shares, without the drift check, which would hide the intervals."""
    model = sentiquant.Model(TrainedScorer.of(replace(Predictor.load(folder), drift=None)))
    return model.predict(ROWS).drop(columns=ROWS.columns), model.quantify(ROWS, census=True)


def _give_topics(path, topics):
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    lines = ["\t".join([row[0], topic, *row[2:]]) for row, topic in zip(rows, cycle(topics))]
    path.write_text("\n".join(lines) + "\n")


def _taught_by_a_column(data, task):
    rows = [line.split("\t")[2:4] for line in (data / "train-CE.tsv").read_text().splitlines()]
    pd.DataFrame(rows, columns=["llm", "text"]).to_csv(data / "texts.csv", index=False)
    (data / "train.jsonl").touch()
    teacher = {"texts": "data/texts.csv", "predicted": "llm"}
    return task | {"data": {"train": ["data/train.jsonl"]}, "teacher": teacher, "shares": None}


def _with_own_pooling(folder):
    steps = {"Transformer": "", "Pooling": "1_Pooling", "Dense": "2_Dense"}
    files = {
        "modules.json": [{"type": kind, "path": path} for kind, path in steps.items()],
        "config_sentence_transformers.json": {"prompts": {"a": "s "}, "default_prompt_name": "a"},
        "1_Pooling/config.json": {"pooling_mode": ["cls", "max"]},
        "2_Dense/config.json": {"activation_function": "Tanh"},
    }
    for name, content in files.items():
        storage.write_json(content, folder / name)
    weight = np.random.default_rng(0).normal(size=(3, 8))
    save_file({"linear.weight": weight}, folder / "2_Dense" / "model.safetensors")


def record(folder, model, settings, quantifier):
    task = {"vectors": {"v": {"source": "train", "size": 4, "min_count": 8}}}
    if quantifier:
        data = {"format": "semeval-tweets", "train": ["data/train-CE.tsv"]}
        task |= {
            "scale": [-2, -1, 0, 1, 2],
            "metric": "mae",
            "shares": {"quantifiers": [quantifier]},
        }
    else:
        data = {"format": "semeval-headlines", "train": ["data/headlines-train.json"]}
        task |= {"scale": "-1..1", "metric": "cosine"}
    experiment = {
        "task": "sample",
        "model": model,
        "settings": settings,
        "vectors": "v",
        "seeds": 2,
    }
    experiments = {model: experiment}
    if model == "ensemble":
        members = {m: {"task": "sample", "model": m, "settings": _NGRAMS} for m in ("svm", "ddag")}
        experiments = members | {model: {"task": "sample", "model": model, "members": [*members]}}
        task["decode_for_metric"] = True
    params = {"seed": 0, "tasks": {"sample": task | {"data": data}}, "experiments": experiments}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        root = Path(scratch)
        write_sample(root / "data")
        if settings.get("per_aspect"):  # it answers only for the aspects that it has seen
            _give_topics(root / "data" / "train-CE.tsv", ["belix", "Corex & Co."])
        if model == "ridge":
            params["tasks"]["sample"] = _taught_by_a_column(root / "data", task)
        save_encoder(root / "data" / "bert", ROWS["text"], width=4, labels=2)
        _with_own_pooling(shutil.copytree(root / "data" / "bert", root / "data" / "pooled"))
        storage.save(Predictor.load(folder.with_name("svm")).model, root / STARTING_MODEL)
        YAML().dump(params, root / "params.yaml")
        run_stages(root, last="select")
        shutil.copytree(root / "outputs/sample/selection/sample" / model, folder)
    for name, table in zip(("rows", "shares"), answers(folder), strict=True):
        table.to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    for name, spec in _MODELS.items():
        if not (folder := Path(__file__).resolve().with_name(f"v{FORMAT_VERSION}") / name).exists():
            record(folder, *spec)

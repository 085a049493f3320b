"""A fine-tuned encoder in 8 bits, against `transformers.pipeline` with the same weights."""

import html
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from benchmarks import tweets
from benchmarks.speed.avx2 import with_avx2_alone
from benchmarks.speed.timing import in_turns, ratio
from sentiquant import storage
from sentiquant.models.families import FAMILIES, STORED_CLASSES
from sentiquant.text.tokens import LINK

SETTINGS = {"precision": "int8", "epochs": 1, "batch_size": 32, "class_weight": "balanced"}
SCORED, TIMED, PEER_BATCH = 3000, 100, 32


def measure(scratch: Path) -> dict:
    scale, train = tweets.SCALES["BD"], tweets.read(scratch, "BD", ("train",))
    model = FAMILIES["encoder"].build(SETTINGS | {"read_aspect": False}, scale, range(1), None)
    rounded = model.fit(train, train["y"].to_numpy()).estimators[0].transformer_
    exact = replace(rounded, precision="float32")

    exact.plain_module().save_pretrained(scratch / "encoder")
    module = AutoModelForSequenceClassification.from_pretrained(scratch / "encoder")
    tokenizer = AutoTokenizer.from_pretrained(model.features.encoder)
    peer = pipeline("text-classification", module, tokenizer=tokenizer, device="cpu")

    test = tweets.read(scratch, "BD", ("test",)).sample(SCORED, random_state=0)
    # Ours shortens links, so the peer's are shortened too.
    texts = [" ".join(LINK.sub("http", html.unescape(text)).split()) for text in test["text"]]

    def label(transformer, rows: int) -> np.ndarray:
        return transformer.run(model.features.transform(test[:rows])).argmax(axis=1)

    found = {
        name: in_turns(lambda t=t: label(t, TIMED), lambda: peer(texts[:TIMED]), 3)
        | {"rows": TIMED}
        for name, t in (("encoder", rounded), ("encoder_float32", exact))
    }
    started, ours = time.perf_counter(), label(rounded, SCORED)
    halfway, answers = time.perf_counter(), peer(texts, batch_size=PEER_BATCH)
    batched = ratio(halfway - started, time.perf_counter() - halfway) | {"rows": SCORED}
    theirs = [module.config.label2id[answer["label"]] for answer in answers]
    for name, labels in (("macro_recall", ours), ("peer_macro_recall", theirs)):
        found["encoder"][name] = round(recall_score(test["y"], labels, average="macro"), 4)
    storage.save(model, scratch / "rounded")
    return found | {
        "encoder_batched": batched,
        "encoder_avx2": with_avx2_alone(_against_32_bits, scratch / "rounded", test[:TIMED]),
    }


def _against_32_bits(folder: Path, rows: pd.DataFrame) -> dict:
    model = storage.load(folder, STORED_CLASSES)
    X, rounded = model.features.transform(rows), model.estimators[0].transformer_
    exact = replace(rounded, precision="float32")
    return in_turns(lambda: rounded.run(X), lambda: exact.run(X), 9) | {"rows": len(rows)}

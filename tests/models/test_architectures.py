"""Pretrained models as people find them on the Hub, against transformers on each text alone."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import sentiquant
from sentiquant import InputError
from sentiquant.data.rows import make_rows
from sentiquant.models.encoder import EncoderClassifier, EncoderRegressor
from sentiquant.text.encoders import eight_bits, hub
from sentiquant.text.encoders.frozen import ClassifierLogits, SentenceVectors
from sentiquant.text.encoders.subwords import Subwords
from tests.encoders import WORDS, save_classifier, save_encoder
from tests.workspaces import reviews

_TABLE = reviews(60, seed=0)
ROWS = make_rows(_TABLE["Stars"].to_numpy() - 1, text=_TABLE["Review"])
STORABLE = ["bert", "gpt2", "gpt2-padded", "qwen2", "xlnet", "deberta-v2"]


def each_alone(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    module = AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        logits = [module(**tokenizer(text, return_tensors="pt")).logits for text in ROWS["text"]]
    return torch.cat(logits)


def probabilities(folder, **options):
    answers = sentiquant.load(f"hf:{folder}", **options).predict(ROWS)
    return answers[[f"p_{label}" for label in WORDS]].to_numpy()


@pytest.mark.parametrize("kind", [*STORABLE, "bertweet"])
def test_an_answer_is_that_of_the_text_alone(kind, tmp_path):
    folder = save_classifier(tmp_path, ROWS["text"], kind=kind)
    expected = each_alone(folder).softmax(dim=1).numpy()
    assert expected.std(axis=0).max() > 0.01
    assert probabilities(folder) == pytest.approx(expected, abs=1e-4)

    # One answer for every text would be off by the whole spread, and 32 bits by under 1e-4.
    spread = np.abs(expected - expected.mean(axis=0)).mean()
    error = np.abs(probabilities(folder, precision="int8") - expected).mean()
    assert 1e-4 < error < spread / 3


@pytest.mark.parametrize("kind", STORABLE)
def test_each_kind_can_be_trained_on(kind, tmp_path):
    folder = save_classifier(tmp_path, ROWS["text"], kind=kind)
    logits = ClassifierLogits(encoder=folder).fit_transform(ROWS)
    assert logits == pytest.approx(each_alone(folder).numpy(), abs=0.02)  # weights in 16 bits

    X = Subwords(encoder=folder).fit_transform(ROWS)
    tuned = EncoderClassifier(encoder=folder, epochs=1).fit(X, ROWS["y"])
    shortest = np.array([X.lengths.argmin()])
    assert tuned.scores(X)[shortest] == pytest.approx(tuned.scores(X[shortest]), abs=1e-4)


def test_a_tokeniser_in_python_says_what_will_work(tmp_path):
    folder = save_classifier(tmp_path, ROWS["text"], kind="bertweet")
    with pytest.raises(InputError, match=r"BertweetTokenizer.*roberta-base.*--model hf:"):
        Subwords(encoder=folder).fit(ROWS)


def test_a_fine_tune_of_a_classifier_has_a_new_head_on_its_body(tmp_path):
    folder = save_classifier(tmp_path, ROWS["text"], problem_type="single_label_classification")
    old = load_file(tmp_path / "model.safetensors")
    new = hub.load_with_new_head(folder, outputs=3)
    changed = {key for key, value in new.state_dict().items() if not torch.equal(value, old[key])}
    assert changed == {"classifier.weight"}  # both biases are 0
    assert not set(new.config.id2label.values()) & set(WORDS)

    X = Subwords(encoder=folder).fit_transform(ROWS)
    on_a_range = EncoderRegressor(
        encoder=folder, learning_rate=0.01, epochs=30, freeze_embeddings=False
    )
    assert np.corrcoef(on_a_range.fit(X, ROWS["y"] - 1).predict(X), ROWS["y"])[0, 1] > 0.7


def test_weights_under_other_names_are_refused(tmp_path):
    folder, path = save_encoder(tmp_path, ROWS["text"]), tmp_path / "model.safetensors"
    save_file({f"wrapped.inner.{key}": value for key, value in load_file(path).items()}, path)
    for load in (
        lambda: SentenceVectors(encoder=folder).fit_transform(ROWS),
        lambda: hub.load_with_new_head(folder, outputs=2),
    ):
        with pytest.raises(InputError, match=r"don't match its config\.json"):
            load()


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_needs_leave_and_even_then_runs_nothing(tmp_path):
    folder = save_classifier(tmp_path, ROWS["text"])
    expected, weights = probabilities(folder), load_file(tmp_path / "model.safetensors")
    torch.save(weights, tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").rename(tmp_path / "elsewhere")
    assert probabilities(folder, allow_pickle=True) == pytest.approx(expected)
    assert ClassifierLogits(encoder=folder, allow_pickle=True).fit_transform(ROWS).shape == (60, 3)
    with pytest.raises(InputError, match="--allow-pickle"):
        probabilities(folder)

    torch.save(weights | {"x": LeavesAMark(tmp_path / "mark")}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="holds more than tensors"):
        probabilities(folder, allow_pickle=True)
    assert not (tmp_path / "mark").exists()


def test_a_config_cannot_point_to_a_pickle(tmp_path):
    folder = save_classifier(tmp_path, ROWS["text"])
    expected, weights = probabilities(folder), load_file(tmp_path / "model.safetensors")
    torch.save({key: -value for key, value in weights.items()}, tmp_path / "adapter_model.bin")
    config = json.loads((tmp_path / "config.json").read_text())
    config["transformers_weights"] = "adapter_model.bin"
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert probabilities(folder) == pytest.approx(expected)


@pytest.mark.slow
def test_without_vnni_8_bits_give_the_same_sums():
    """oneDNN reads its limit once, so this takes a process of its own."""
    program = """
from unittest.mock import patch
import torch
from sentiquant.text.encoders import eight_bits
torch.manual_seed(0)
layer, inputs = torch.nn.Linear(256, 64), torch.rand(40, 256)
x_step = inputs.abs().amax(dim=1, keepdim=True) / 127
largest = layer.weight.abs().amax(dim=1, keepdim=True)
in_pairs = (layer.weight[:, ::2] + layer.weight[:, 1::2]).abs().amax(dim=1, keepdim=True)
for kind, reach in ((eight_bits.FullInt8Linear, largest), (eight_bits.Int8Linear, in_pairs)):
    w_step = reach / 127
    x, w = (inputs / x_step).round() * x_step, (layer.weight / w_step).round() * w_step
    assert torch.allclose(kind(layer)(inputs), x @ w.T + layer.bias, atol=1e-5), kind
if torch.cpu.get_capabilities().get("avx2"):
    rounded, onednn = eight_bits.Int8Linear(layer), torch.ops.onednn
    with patch.object(onednn, "qlinear_pointwise", wraps=onednn.qlinear_pointwise) as in_bytes:
        rounded(inputs)
    assert in_bytes.called
"""
    for instructions in ("AVX2", "ALL"):
        limited = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
        subprocess.run([sys.executable, "-c", program], env=limited, check=True)


def test_a_torch_without_the_private_operator_gives_the_same_answers(monkeypatch, capsys):
    layer, inputs = torch.nn.Linear(256, 64), torch.rand(40, 256)
    expected = eight_bits.Int8Linear(layer)(inputs)
    monkeypatch.setattr(torch.ops, "onednn", None)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    assert torch.allclose(eight_bits.Int8Linear(layer)(inputs), expected, atol=1e-5)
    assert "no faster than float32" in capsys.readouterr().err

import pickle
import re
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import accuracy_score, r2_score
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from sentiquant import InputError
from sentiquant.data.rows import make_rows
from sentiquant.models.encoder import EncoderClassifier, EncoderRegressor
from sentiquant.models.families import FAMILIES
from sentiquant.runtime.cache import caching
from sentiquant.scales import OrderedScale
from sentiquant.text.encoders import transformer
from sentiquant.text.encoders.frozen import ClassifierLogits, SentenceVectors
from sentiquant.text.encoders.subwords import Subwords
from sentiquant.text.unread import Unread
from tests.encoders import save_encoder
from tests.workspaces import reviews

QUICK = {"learning_rate": 0.01, "freeze_embeddings": False, "epochs": 12}


def rows_of(count, seed):
    table = reviews(count, seed, noise=0)
    return make_rows(table["Stars"].to_numpy() - 1, text=table["Review"])


TRAIN, NEW = rows_of(200, 0), rows_of(50, 1)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"), TRAIN["text"])


@pytest.fixture(scope="module")
def encode(encoder):
    return Subwords(encoder=encoder).fit(TRAIN).transform


def test_a_fine_tune_learns_labels_and_ranges(encoder, encode):
    X, y = encode(TRAIN), TRAIN["y"]
    classifier = EncoderClassifier(encoder=encoder, **QUICK).fit(X, y)
    assert accuracy_score(NEW["y"], classifier.predict(encode(NEW))) > 0.9
    regressor = EncoderRegressor(encoder=encoder, **QUICK).fit(X, y - 1)
    assert r2_score(NEW["y"] - 1, regressor.predict(encode(NEW))) > 0.8


def test_8_bits_answer_nearly_alike_and_whatever_the_batch(encoder, encode, monkeypatch):
    def fitted(precision):
        model = EncoderClassifier(encoder=encoder, precision=precision, **QUICK)
        return model.fit(encode(TRAIN), TRAIN["y"])

    X, model = encode(NEW), fitted("int8")
    exact, rounded = fitted("float32").scores(X), model.scores(X)
    assert 0 < np.abs(rounded - exact).mean() < 0.02 * np.abs(exact).mean()
    assert model.scores(X[np.arange(3)]) == pytest.approx(rounded[:3], abs=1e-5)

    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    elsewhere = pickle.loads(pickle.dumps(model))  # as a worker on other hardware gets it
    assert elsewhere.scores(X) == pytest.approx(rounded, abs=1e-5)


@pytest.mark.parametrize(
    "kind", ["bert", "camembert", "electra", "roberta", "xlm-roberta", "distilbert"]
)
def test_a_classifier_s_shortcuts_leave_its_scores_alone(kind, encode):
    X = encode(NEW)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        kind, vocab_size=int(X.ids.max()) + 1, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    module = AutoModelForSequenceClassification.from_config(config)
    ours = transformer.Transformer.of(module, "float32", classifier=True)
    expected = transformer.run(ours.plain_module(), X, classifier=True)
    assert expected.std(axis=0).min() > 0.01
    assert ours.run(X) == pytest.approx(expected, abs=1e-4)


def test_the_cache_keeps_precisions_apart(encoder, tmp_path):
    with caching(tmp_path, "job"):
        exact, rounded = (
            SentenceVectors(encoder=encoder, precision=precision).fit_transform(NEW)
            for precision in ("float32", "int8")
        )
    assert 0 < np.abs(rounded - exact).max() < 0.05


def trained(capsys):
    """The number and the rows of each epoch that was trained since this was last called."""
    reports = re.findall(r"epoch (\d+)/\d+ on (\d+) rows", capsys.readouterr().err)
    return [(int(epoch), int(rows)) for epoch, rows in reports]


def test_an_interrupted_fine_tune_resumes_to_the_same_weights(encoder, encode, tmp_path, capsys):
    def fit(on_epoch=None):
        model = EncoderClassifier(encoder=encoder, **QUICK | {"epochs": 5})
        return model.fit(encode(TRAIN), TRAIN["y"], on_epoch)

    whole = fit()
    trained(capsys)
    with pytest.raises(KeyboardInterrupt), caching(tmp_path, "job"):
        fit(on_epoch=Mock(side_effect=[None, None, KeyboardInterrupt]))
    with caching(tmp_path, "job"):
        resumed = fit()
    assert [epoch for epoch, _ in trained(capsys)] == [1, 2, 3, 3, 4, 5]
    np.testing.assert_equal(resumed.transformer_.weights, whole.transformer_.weights)
    assert not [*tmp_path.rglob("*.safetensors")]


def test_a_related_dataset_comes_first_and_the_tasks_own_rows_last(encoder, encode):
    opposite = TRAIN.assign(y=2 - TRAIN["y"], extra=True)
    both = pd.concat([TRAIN.assign(extra=False), opposite, opposite])
    model = EncoderClassifier(encoder=encoder, **QUICK).fit(encode(both), both["y"])
    assert len(model.history_) == 1 + QUICK["epochs"]
    assert accuracy_score(NEW["y"], model.predict(encode(NEW))) > 0.9


def test_folds_share_the_training_on_a_related_dataset(encoder, encode, tmp_path, capsys):
    def fit(fold):
        both = pd.concat([TRAIN[fold::2].assign(extra=False), NEW.assign(extra=True)])
        return EncoderClassifier(encoder=encoder, epochs=1).fit(encode(both), both["y"])

    alone = fit(1)
    trained(capsys)
    with caching(tmp_path, "job"):
        _, second = fit(0), fit(1)
    assert [rows for _, rows in trained(capsys)] == [50, 100, 100]
    np.testing.assert_equal(second.transformer_.weights, alone.transformer_.weights)


def test_sentence_vectors_equal_the_librarys_on_pairs_of_any_length(encoder):
    rows = pd.DataFrame({"text": ["great", "the room was dirty again"], "aspect": ["box", "staff"]})
    found = SentenceVectors(encoder=encoder, read_aspect=True).fit_transform(rows)
    tokenizer, model = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder)
    for vector, (text, aspect) in zip(found, rows.to_numpy(), strict=True):
        states = model(**tokenizer(aspect, text, return_tensors="pt")).last_hidden_state
        expected = torch.nn.functional.normalize(states.mean(dim=1))[0].detach()
        np.testing.assert_allclose(vector, expected, atol=2e-3)  # weights are kept in 16 bits


def test_a_text_is_encoded_once_and_predicting_caches_nothing(encoder, tmp_path, encoded):
    features = SentenceVectors(encoder=encoder)
    for count in (30, 40, 40):
        with caching(tmp_path, "job"):
            vectors = features.fit_transform(NEW[:count])
    assert encoded == [30, 10]
    kept = {path: path.read_bytes() for path in tmp_path.rglob("*.safetensors")}
    np.testing.assert_allclose(features.transform(NEW)[:40], vectors, atol=1e-6)
    assert kept == {path: path.read_bytes() for path in tmp_path.rglob("*.safetensors")}


def test_the_order_of_a_classifiers_labels_is_not_assumed(tmp_path):
    folder, found = save_encoder(tmp_path, TRAIN["text"], labels=2), []
    logits = ClassifierLogits(encoder=folder).fit_transform(TRAIN)
    lead = logits[:, 1] - logits[:, 0]
    y = (lead > np.median(lead)).astype(int)
    for _ in range(2):
        model = FAMILIES["pretrained"].build(
            {"encoder": folder, "C": 100.0}, OrderedScale(["bad", "good"]), range(1), None
        )
        found.append(model.fit(TRAIN, y).seed_scores(TRAIN)[0].argmax(axis=1))
        swapped = AutoModelForSequenceClassification.from_pretrained(folder)
        for weights in swapped.classifier.parameters():
            weights.data = weights.data.flip(0)
        swapped.save_pretrained(folder)
    assert np.array_equal(*found) and (found[0] == y).mean() > 0.9


def test_a_plain_encoder_is_no_classifier_and_a_missing_one_says_what_to_do(encoder, tmp_path):
    with pytest.raises(InputError, match="is no trained classifier"):
        ClassifierLogits(encoder=encoder).fit_transform(NEW)
    with pytest.raises(InputError, match=r"could not be loaded.*give that folder"):
        Subwords(encoder=str(tmp_path / "absent")).fit(NEW)


def test_a_text_is_cut_to_what_the_encoder_can_take(encoder):
    rows = pd.DataFrame({"text": ["great " * 30, "great " * 31, "great " * 9000], "aspect": ""})
    features = Subwords(encoder=encoder).fit(rows)
    assert features.unread(rows).tolist() == [Unread.NOTHING, Unread.THE_END, Unread.THE_END]
    assert features.transform(rows).lengths.tolist() == [32, 32, 32]

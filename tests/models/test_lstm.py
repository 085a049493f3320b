import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import accuracy_score

from sentiquant.models.lstm.estimators import LSTMClassifier, LSTMRegressor
from sentiquant.models.lstm.network import BiLSTM, Network, dropout_mask
from sentiquant.models.lstm.recurrence import Recurrence
from sentiquant.text.vectors import VectorSequences, WordVectors
from tests.workspaces import reviews

TABLE = reviews(200, noise=0)
WORDS = sorted(set(" ".join(TABLE["Review"]).split()))
FEATURES = VectorSequences(vectors=WordVectors(WORDS, np.eye(len(WORDS), dtype=np.float32) * 3))
QUICK = {"units": 8, "learning_rate": 0.02, "epochs": 8}


def sequences(texts):
    return FEATURES.transform(pd.DataFrame({"text": list(texts)}))


X, STARS = sequences(TABLE["Review"]), TABLE["Stars"].to_numpy()


def test_with_tanh_a_layer_matches_torchs_lstm_forwards_and_backwards():
    torch.manual_seed(0)
    ours, peer = BiLSTM(5, 3, "tanh", 0), torch.nn.LSTM(5, 3, bidirectional=True)
    order = [0, 1, 2, 3, 4, 5, 9, 10, 11, 6, 7, 8]  # torch has the candidate before the output gate
    with torch.no_grad():
        for direction, suffix in enumerate(["l0", "l0_reverse"]):
            half = slice(12 * direction, 12 * direction + 12)
            getattr(peer, f"weight_ih_{suffix}").copy_(ours.input_weight[:, half].T[order])
            getattr(peer, f"weight_hh_{suffix}").copy_(ours.recurrent_weight[direction].T[order])
            getattr(peer, f"bias_ih_{suffix}").copy_(ours.bias[half][order])
            getattr(peer, f"bias_hh_{suffix}").zero_()
    inputs, lengths = torch.randn(6, 3, 5, requires_grad=True), torch.tensor([6, 4, 1])
    packed = peer(torch.nn.utils.rnn.pack_padded_sequence(inputs, lengths))[0]
    expected = torch.nn.utils.rnn.pad_packed_sequence(packed)[0]
    found = ours(inputs, lengths) * (torch.arange(6)[:, None] < lengths)[..., None]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().sum(), inputs) for y in (found, expected))
    )


@pytest.mark.parametrize("softsign", [True, False])
@pytest.mark.parametrize("dropout", [True, False])
def test_the_written_out_gradient_is_the_numerical_one(softsign, dropout):
    torch.manual_seed(0)
    inputs, weight = (
        torch.randn(shape).double().requires_grad_() for shape in [(4, 2, 2, 12), (2, 3, 12)]
    )
    mask = dropout_mask(inputs, (2, 2, 3), 0.4).detach() if dropout else None
    assert torch.autograd.gradcheck(
        lambda x, w: Recurrence.apply(x, w, mask, softsign), (inputs, weight)
    )


def test_one_softsign_step_by_hand():
    gates = torch.tensor([0.0, 0, 0, 3]).view(1, 1, 1, 4)
    cell = 0.5 * 3 / (1 + 3)
    assert Recurrence.apply(gates, torch.zeros(1, 1, 4), None, True).item() == pytest.approx(
        0.5 * cell / (1 + cell)
    )


def test_dropout_acts_only_in_training():
    for rates in ((0.5, 0), (0, 0.5)):
        network = Network(len(WORDS), 4, 1, "softsign", *rates)
        assert not torch.equal(network(X), network(X))
        assert np.array_equal(network.score(X), network.score(X))


def test_a_rows_prediction_does_not_depend_on_its_batch():
    model = LSTMRegressor(dropout=0.3, recurrent_dropout=0.2, **QUICK).fit(X, STARS - 2.0)
    texts = ["great", "", "unheard of", "the box was awful " * 30]
    alone = [model.predict(sequences([text]))[0] for text in texts]
    np.testing.assert_allclose(model.predict(sequences(texts)), alone, atol=1e-6)
    assert model.predict(sequences([])).shape == (0,)


def test_it_learns_a_range_and_ordered_labels_the_same_way_each_time():
    new = reviews(100, seed=1, noise=0)
    first, second = (
        LSTMRegressor(**QUICK).fit(X, STARS - 2.0).predict(sequences(new["Review"])) for _ in "ab"
    )
    assert np.array_equal(first, second)
    assert np.abs(first - (new["Stars"] - 2)).mean() < 0.3
    predicted = LSTMClassifier(**QUICK).fit(X, STARS).predict(sequences(new["Review"]))
    assert accuracy_score(new["Stars"], predicted) > 0.9


def test_early_stopping_restores_the_best_epoch():
    noise, by_epoch = np.random.default_rng(0).normal(size=len(X)), []
    model = LSTMRegressor(**QUICK | {"epochs": 100, "patience": 3})
    model.fit(X, noise, on_epoch=lambda losses, score: by_epoch.append(score(X)))
    best = np.argmin([epoch["stopping_loss"] for epoch in model.history_])
    assert len(model.history_) == best + 1 + 3
    assert np.array_equal(model.scores(X), by_epoch[best])
    assert not np.array_equal(model.scores(X), by_epoch[-1])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_cpus_scores():
    network = Network(len(WORDS), 4, 1, "softsign")
    np.testing.assert_allclose(network.score(X), network.cuda().score(X), atol=1e-4)

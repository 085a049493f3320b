"""Linear models that tell aspects apart, on synthetic texts."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from sentiquant.models.families import FAMILIES
from sentiquant.quantify.calibration import Calibration
from sentiquant.scales import OrderedScale
from sentiquant.text.base import Corpus, Split
from sentiquant.text.ngram_features import NgramFeatures

SCALE = OrderedScale([0, 1])
SHARES = {"common": 0.6, "rare": 0.05}


def mentions(count, seed):
    """An aspect's word is in 60% of the texts that have it, and in 20% of the others."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(count):
        has = {aspect: rng.random() < share for aspect, share in SHARES.items()}
        words = [f"{aspect}word" for aspect in has if rng.random() < (0.6 if has[aspect] else 0.2)]
        text = " ".join([*words, *(f"w{n}" for n in rng.integers(30, size=4))])
        rows += [(text, aspect, int(has[aspect])) for aspect in has]
    return pd.DataFrame(rows, columns=["text", "aspect", "y"])


def fitted(setting, rows):
    settings = {setting: True, "class_weight": "balanced", "char_ngrams": 0}
    settings |= {"bigrams": False, "trigrams": False}
    return FAMILIES["svm"].build(settings, SCALE).fit(rows, rows["y"].to_numpy())


def test_each_aspects_probabilities_add_up_to_its_share():
    model, held, new = fitted("per_aspect", mentions(1500, 0)), mentions(1500, 1), mentions(1500, 2)
    calibration = Calibration().fit(model.seed_scores(held)[0], held["y"].to_numpy())
    found = new.assign(p=calibration.probabilities(model.seed_scores(new)[0])[:, 1])
    assert found.groupby("aspect")["p"].mean().to_dict() == pytest.approx(SHARES, abs=0.025)


def test_an_unknown_aspect_gets_the_overall_shares():
    rows = pd.DataFrame({"text": [*"abcdef"], "aspect": "known", "y": [1, 0, 0, 0, 0, 0]})
    scores = fitted("per_aspect", rows).seed_scores(rows[:1].assign(aspect="other"))[0, 0]
    assert softmax(scores) == pytest.approx([6 / 8, 2 / 8])  # with one more of each label


@pytest.mark.parametrize("setting", ["per_aspect", "focus_on_aspect"])
def test_a_text_is_read_once_and_scored_as_if_alone(setting, monkeypatch):
    model, new, read = fitted(setting, mentions(60, 0)), mentions(10, 1), []
    alone = [model.seed_scores(new[row : row + 1])[0, 0] for row in range(len(new))]
    assert model.seed_scores(new[:0]).shape == (1, 0, 2)
    count = NgramFeatures.count
    monkeypatch.setattr(NgramFeatures, "count", lambda s, r: read.append(len(r)) or count(s, r))
    assert model.seed_scores(new.assign(aspect=new["aspect"].str.upper()))[0] == pytest.approx(
        np.array(alone)
    )
    assert read == [10]


@pytest.mark.parametrize("setting", ["per_aspect", "focus_on_aspect"])
def test_a_fold_is_scored_as_by_a_model_that_never_saw_it(setting):
    rows = mentions(60, 0)
    y, model = rows["y"].to_numpy(), fitted(setting, rows[:90])
    expected = model.seed_scores(rows[90:])[0]
    train, held = model.features.split(Corpus(rows, y), Split(np.arange(90), np.arange(90, 120)))
    assert model.estimators[0].fit(train, y[:90]).scores(held) == pytest.approx(expected, abs=1e-4)

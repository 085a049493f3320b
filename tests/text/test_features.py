from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sentiquant.text import ngram_features as module
from sentiquant.text.base import Corpus, Split
from sentiquant.text.features import NgramFeatures
from sentiquant.text.tokens import normalise, prepare_texts, tokenise
from tests.workspaces import reviews

WORDS = {"bigrams": False, "trigrams": False, "char_ngrams": 0, "markers": False}


def frame(texts, aspect=""):
    return pd.DataFrame({"text": pd.Series(list(texts), dtype="str"), "aspect": aspect})


def counted(features, rows):
    counts = features.fit(rows).count(rows).toarray()[0]
    return {name: int(count) for name, count in zip(features.names_, counts, strict=True) if count}


def plain_ngrams(text):
    text = normalise(text)
    words = tokenise(text)
    grams = [" ".join(words[i : i + n]) for n in (1, 2, 3) for i in range(len(words) - n + 1)]
    return grams + [f"chars:{text[i : i + 4]}" for i in range(len(text) - 3)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t go &amp; see @Bob's #Film :D", "don 't go & see @bob 's #film :d"),
        ("Up 3.5% to 1,200: see https://t.co/Ab1", "up 3.5 % to 1,200 : see <url>"),
        ("iPhone很好用。", "iphone 很 好 用 。"),
        ("बहुत अच्छा", "बहुत अच्छा"),
        ("Très\u00a0bien!😀", "très bien ! 😀"),
    ],
)
def test_tokens(text, expected):
    assert tokenise(normalise(text)) == expected.split()


@given(st.lists(st.text("ab é好😀\n\0.'", max_size=25), max_size=8))
def test_counts_agree_with_scikit_learns(texts):
    texts = [*texts, "a b ab"]
    peer = CountVectorizer(analyzer=plain_ngrams).fit(texts[1:] or texts)
    features = NgramFeatures(markers=False).fit(frame(texts[1:] or texts))
    assert features.names_ == sorted(peer.vocabulary_)
    assert (features.count(frame(texts)) != peer.transform(texts)).nnz == 0


@pytest.mark.parametrize("batch", [500_000, 200])
def test_weights_and_selection_agree_with_a_scikit_learn_pipeline(monkeypatch, batch):
    monkeypatch.setattr(module, "_BATCH_CHARACTERS", batch)
    train, new = reviews(200), reviews(30, seed=1)
    steps = CountVectorizer(analyzer=plain_ngrams), TfidfTransformer(), SelectKBest(chi2, k=150)
    peer = make_pipeline(*steps, Normalizer()).fit(train["Review"], train["Stars"])
    ours = NgramFeatures(markers=False, n_features=150).fit(frame(train["Review"]), train["Stars"])
    assert sorted(ours.names_) == list(peer.get_feature_names_out())
    found = ours.transform(frame(new["Review"]))[:, np.argsort(ours.names_)]
    np.testing.assert_allclose(found.toarray(), peer.transform(new["Review"]).toarray())


def test_a_folds_cached_features_equal_fitting_on_that_fold_alone():
    table = reviews(120)
    rows, y = frame(table["Review"]), table["Stars"].to_numpy()
    corpus, split = Corpus(rows, y), Split(np.arange(90), np.arange(90, 120))
    for settings in ({"n_features": 40}, {"n_features": 300}, {}, {"remove_stop_words": True}):
        features = NgramFeatures(**settings)
        train, held = features.split(corpus, split)
        alone = replace(features)
        np.testing.assert_allclose(
            train.toarray(), alone.fit_transform(rows[:90], y[:90]).toarray()
        )
        np.testing.assert_allclose(held.toarray(), alone.transform(rows[90:]).toarray())


def test_the_papers_counts_of_special_tokens():
    features = NgramFeatures(**WORDS | {"unigrams": False, "markers": True})
    assert counted(features, frame(["@a #b #c :) 😀 :( http://x.y # @"])) == {
        "count:emoticon": 3,
        "count:hashtag": 2,
        "count:mention": 1,
        "count:url": 1,
    }


def test_stop_words_go_before_ngrams_are_made():
    features = NgramFeatures(**WORDS | {"bigrams": True, "remove_stop_words": True})
    assert counted(features, frame(["film is good"])) == {"film": 1, "good": 1, "film good": 1}


@pytest.mark.parametrize("word", ["not", "no", "never", "cannot", "without", "up", "down", "less"])
def test_only_the_papers_drop_a_word_that_turns_a_text_round(word):
    rows, settings = frame([f"it is {word} good"]), WORDS | {"remove_stop_words": True}
    assert counted(NgramFeatures(**settings), rows) == {word: 1, "good": 1}
    assert counted(NgramFeatures(**settings, remove_negations=True), rows) == {"good": 1}


def test_the_posters_replacements():
    switches = {"replace_aspect": True, "aspect_feature": True}
    features = NgramFeatures(positive_words=["fine"], negative_words=["dire"], **switches, **WORDS)
    assert counted(features, frame(["M&S fine, fine, dire"], "m&s")) == {
        "<aspect>": 1,
        "<positive>": 2,
        "<negative>": 1,
        ",": 2,
        "aspect:m&s": 1,
    }
    assert features.count(frame(["fine"], "A New Firm")).sum() == 1


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("SHELL's shells", "Shell", "<aspect>'s shells"),
        ("AT&amp;T and AT&Tx", "AT&T", "<aspect> and at&tx"),
        ("Tate & Co. up, Tate & Cox down", "Tate & Co.", "<aspect> up, tate & cox down"),
        ("(Yahoo!) c++", "Yahoo!", "(<aspect>) c++"),
        ("我喜欢华为手机", "华为", "我喜欢<aspect>手机"),
        ("no name here", "Absent (plc", "no name here"),
        ("no aspect", "", "no aspect"),
    ],
)
def test_names_match_as_whole_words(text, name, expected):
    assert prepare_texts([text], [name]) == [expected]

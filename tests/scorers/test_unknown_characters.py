"""Emoji that touch a word, and texts that a model can't read."""

import io

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.text.encoders.subwords import Subwords
from sentiquant.text.unread import Unread
from tests.encoders import WORDS, save_classifier, save_encoder
from tests.workspaces import reviews

pytestmark = pytest.mark.filterwarnings("ignore:.*are uncorrected")

THAI = "สินค้าเสียหาย"
TOUCHING = ["awful😡", "😡awful", "great❤️box", "late👎🏽order", "great™", "rude🤦‍♀️staff"]


def rows(texts):
    return pd.DataFrame({"text": texts, "aspect": ""})


def test_a_classifier_reads_a_word_that_an_emoji_touches(stars):
    pairs = ["awful😡", "awful 😡", "😍great", "😍 great", "great😡"]
    found = sentiquant.load(stars).predict(rows(pairs)).filter(like="p_").to_numpy()
    np.testing.assert_allclose(found[[0, 2]], found[[1, 3]], atol=1e-6)
    assert not np.allclose(found[0], found[4], atol=1e-4)


def test_a_trained_encoder_keeps_every_such_word(tmp_path):
    encoder = save_encoder(tmp_path / "bert", reviews(200)["Review"])
    features = Subwords(encoder=encoder).fit(rows(["awful"]))
    plain = ["awful", "awful", "great box", "late order", "great", "rude staff"]
    touching, alone = (features.transform(rows(each)).ids for each in (TOUCHING, plain))
    assert [ids[ids > 4].tolist() for ids in touching] == [ids[ids > 4].tolist() for ids in alone]
    assert features.unread(rows([*TOUCHING, THAI])).tolist() == [0] * 6 + [Unread.MOST]


@pytest.mark.parametrize(
    ("kind", "status"),
    [
        ("bert", "unreadable"),
        ("deberta-v2", "unreadable"),
        ("bertweet", "unreadable"),
        ("gpt2", "ok"),
    ],
)
def test_each_kind_of_tokeniser_tells_what_it_lacks(tmp_path, kind, status):
    """Bytes can spell anything."""
    folder = save_classifier(tmp_path / kind, reviews(200)["Review"], kind=kind)
    found = sentiquant.load(f"hf:{folder}").predict(rows(["awful😡", f"box {THAI}!", "😡😡"]))
    assert found["status"].tolist() == ["ok", status, status]
    assert found["prediction"].notna().tolist() == (found["status"] == "ok").tolist()


def test_a_script_that_can_only_be_spelt_out_is_not_read(tmp_path):
    texts = ["awful box", *"กขค", *"很差"]
    model = sentiquant.load(f"hf:{save_classifier(tmp_path / 'bert', texts)}")
    assert model.predict(rows(["ก ข ค", "很差"]))["status"].tolist() == ["unreadable", "ok"]


def test_a_model_of_words_cant_read_another_alphabet(exported):
    texts = [THAI, "ужасный сервис", "awful café 😡", "ＧＲＥＡＴ", "😡"]
    found = sentiquant.load(exported).predict(pd.DataFrame({"Review": texts}))
    assert found["status"].tolist() == ["unreadable"] * 2 + ["ok"] * 3


@pytest.fixture
def mixed():
    """Shop a has 60 texts that can be read and 20 that can't. Shop b has 10 that can't."""
    readable = reviews(60).rename(columns={"Review": "text"}).assign(shop="a")
    thai = [f"{THAI} {number}" for number in range(30)]
    others = pd.DataFrame({"text": thai, "shop": ["a"] * 20 + ["b"] * 10, "Stars": 1})
    return pd.concat([readable, others], ignore_index=True)


def test_they_are_counted_and_left_out_of_the_shares(stars, mixed, cli):
    mixed.to_csv("in.csv", index=False)
    _, output, said = cli("quantify", "in.csv", "--model", stars, "--by=shop", "--report=r.html")
    shares = pd.read_csv(io.StringIO(output))
    expected = sentiquant.load(stars).quantify(mixed[:60])["share"]
    assert shares["share"][:5].tolist() == pytest.approx(expected.tolist())
    assert shares["share"][5:].isna().all() and "can't read 30 of the texts" in said
    assert shares.loc[[0, 5], ["rows", "unreadable"]].to_numpy().tolist() == [[60, 20], [0, 10]]


def test_in_a_sample_they_stand_for_their_like(stars, mixed):
    shares = sentiquant.load(stars).quantify(mixed, "shop", sample=7)
    assert shares["share"][:5].sum() == pytest.approx(1) and shares["share"][5:].isna().all()
    assert (shares["rows"] + shares["unreadable"]).tolist() == [80] * 5 + [10] * 5


def test_an_audit_speaks_for_them_and_evaluate_sets_them_aside(stars, mixed):
    model = sentiquant.load(stars, scale=WORDS)
    labelled = mixed.assign(truth=np.take(WORDS, mixed["Stars"] - 1))
    sheet = model.audit(labelled, total=90)
    shares = model.quantify(labelled, audit=sheet.assign(label=sheet["truth"]))
    assert shares["share"].tolist() == pytest.approx(
        [np.mean(labelled["truth"] == w) for w in WORDS]
    )
    with pytest.warns(UserWarning, match="30 texts that the model can't read"):
        scores = model.evaluate(labelled, label="truth")
    pd.testing.assert_frame_equal(scores, model.evaluate(labelled[:60], label="truth"))

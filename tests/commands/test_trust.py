"""`make trust` in miniature, on synthetic posts that name their brands."""

import io
import warnings
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import sentiquant
from benchmarks.trust import files, tables
from benchmarks.trust.judging import Audit, Situation, judge
from benchmarks.trust.situations import WORDS, no_neutral
from benchmarks.trust.training import Training
from sentiquant.metrics.leaderboard import load_boards
from tests import workspaces
from tests.formats.test_surface import MODELS

LABELS = WORDS.split(",")
_SAID = ["late rude broken lost", "seat when maybe gate", "great lovely thanks kind"]
_NEGATIVE = {"alder": 0.8, "birch": 0.7, "cedar": 0.55, "elm": 0.35, "fir": 0.2, "oak": 0.6}

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:Drift")]


@cache
def posts():
    """Each word comes from the post's own label half of the time, and else from any."""
    rng, rows = np.random.default_rng(0), []
    for brand in rng.choice(list(_NEGATIVE), 7000):
        others = (1 - _NEGATIVE[brand]) / 2
        label = rng.choice(3, p=[_NEGATIVE[brand], others, others])
        sources = np.where(rng.random(4) < 0.5, label, rng.integers(3, size=4))
        words = [rng.choice(_SAID[source].split()) for source in sources]
        text = f"@{brand} {' '.join(words)} {rng.integers(1000)}"
        rows.append((text, LABELS[label], brand, f"2024-03-{rng.integers(1, 6):02}"))
    return pd.DataFrame(rows, columns=["text", "label", "group", "day"])


TRAININGS = {
    "groups": Training(posts, WORDS, splits=1, labels=2500),
    "no groups": Training(posts, WORDS, splits=1, labels=1000, with_group=False),
    "no neutral": Training(posts, WORDS, splits=1, labels=500, change=no_neutral),
}
_situation = partial(Situation, widest=0.35)
_by_brand = _situation("by brand", files.by("group"))
_swings = files.swinging(["negative"], (0.2, 0.5, 0.8), within_groups=True)
_large, _rare = files.large_among_small(), files.with_rare("positive", 0.02, 1500)
_made_up = partial(_situation, draws=5)
SITUATIONS = [
    ("groups", _by_brand),
    ("groups", _situation("by brand and day", files.by("group", "day"))),
    ("groups", _made_up("swings", _swings)),
    ("groups", _made_up("copies", files.with_copies, widest=0.6)),
    ("no groups", _by_brand),
    ("no groups", _made_up("swings", _swings)),
    ("no neutral", replace(_by_brand, widest=0.85)),
    ("no neutral", _situation("audited", files.sampled(1500), 12, Audit(200))),
    ("groups", _situation("audited", files.sampled(1500), 12, Audit(60))),
    ("groups", _situation("large", _large, 12, Audit(410), only_group=files.LARGE)),
    ("groups", _situation("rare", _rare, 12, Audit(50, lacking="positive"), only_label="positive")),
    ("groups", _situation("half filled", _large, 20, Audit(1000, filled=0.5, reported_by="all"))),
]


@pytest.fixture(scope="module")
def trained_on(tmp_path_factory):
    @cache
    def train(name):
        training, root = TRAININGS[name], tmp_path_factory.mktemp("trust") / "posts"
        halves = training.halves(0)
        roles = ["text", "label", "group"] if training.with_group else ["text", "label"]
        columns = {role: role for role in roles}
        workspaces.make(root, halves.training, columns, trials=1, scale=WORDS)
        workspaces.run_stages(root, last="select")
        return sentiquant.load(root / "outputs/posts/selection/posts/svm"), halves.new, root

    return train


@pytest.mark.parametrize(
    ("name", "situation"),
    [pytest.param(name, each, id=f"{name}: {each.name}") for name, each in SITUATIONS],
)
def test_each_situation_meets_the_targets(trained_on, name, situation):
    model, new, _ = trained_on(name)
    figures = pd.DataFrame(judge(situation, model, new, WORDS, seed=0)).mean().to_dict()
    assert tables.misses(figures | {"kind": situation.kind}) == [], figures


@pytest.fixture
def listing(trained_on, tmp_path, cli, monkeypatch):
    """Selects again with another list of quantifiers, and gives the model and the systems."""

    def select(*quantifiers):
        root = workspaces.copy(trained_on("groups")[2], tmp_path / "posts")
        workspaces.change(root, "tasks.posts.shares.quantifiers", list(quantifiers))
        monkeypatch.chdir(root)
        assert cli("stage", "select", "posts")[0] == 0
        selection = root / "outputs/posts/selection"
        return sentiquant.load(selection / "posts/svm"), list(load_boards(selection)[1].experiments)

    return select


def test_the_check_catches_a_brand_that_em_counts_twice(trained_on, listing):
    model, systems = listing("pacc", "em")
    (figures,) = judge(_by_brand, model, trained_on("groups")[1], WORDS, seed=0)
    assert systems == ["baseline", "pacc", "em"]
    assert "error" in tables.misses(figures | {"kind": "no audit"})
    assert figures["coverage"] >= tables.COVERAGE


def test_gem_gives_the_plain_mean_where_groups_are_few(trained_on, listing):
    (model, systems), new = listing("gem"), trained_on("groups")[1]
    (figures,) = judge(_by_brand, model, new, WORDS, seed=0)
    assert systems == ["baseline", "pcc", "em"]
    assert figures["emd"] == pytest.approx(figures["peer_emd"])
    assert "in the 6 training groups" in model.quantify(new).attrs["notes"][0]


def test_a_label_that_training_lacks_is_named_and_unknown(trained_on):
    model, new, _ = trained_on("no neutral")
    with pytest.warns(UserWarning, match="No row had the label “neutral”"):
        neutral = model.quantify(new).set_index("label").loc["neutral"]
    assert neutral[["share", "low", "high"]].tolist() == pytest.approx([0, 0, 1])


def test_copies_of_a_text_narrow_nothing(trained_on):
    model, new, _ = trained_on("groups")
    with warnings.catch_warnings(action="ignore"):
        few, copied = (model.quantify(pd.concat([new[:5]] * times)) for times in (1, 200))
        distinct = model.quantify(new[:1000])
    widths = [(each["high"] - each["low"]).mean() for each in (few, copied, distinct)]
    assert widths[1] > 0.7 * widths[0] and widths[1] > 2 * widths[2]


def test_a_model_of_the_first_release_is_uncorrected_and_says_to_renew_it(cli, tmp_path):
    pd.DataFrame({"text": ["superb show"], "aspect": ""}).to_csv(tmp_path / "in.csv", index=False)
    _, out, said = cli("quantify", tmp_path / "in.csv", "--model", MODELS / "svr-intervals")
    (line,) = pd.read_csv(io.StringIO(out)).to_dict("records")
    assert (line["basis"], line["low"], line["high"]) == ("uncorrected", -1, 1)
    assert "To renew it, run `dvc repro`" in said

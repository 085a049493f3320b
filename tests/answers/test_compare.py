import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sentiquant
from tests.workspaces import reviews


def test_true_labels_give_about_welchs_interval(stars):
    rng = np.random.default_rng(0)
    a = rng.choice(5, 900, p=[0.3, 0.2, 0.2, 0.15, 0.15]) + 1
    b = rng.choice(5, 400, p=[0.15, 0.15, 0.2, 0.2, 0.3]) + 1
    frame = pd.DataFrame({"shop": ["A"] * 900 + ["B"] * 400, "stars": [*a, *b]})
    found = stars.compare(frame, "shop", measure="mean").iloc[0]
    peer = stats.ttest_ind(a, b, equal_var=False).confidence_interval(0.9)
    assert found["difference"] == pytest.approx(a.mean() - b.mean())
    assert found[["low", "high"]].tolist() == pytest.approx(peer, abs=0.003)


def test_the_command_writes_the_pair_as_it_was_named(cli, two_shops):
    two_shops.to_csv("in.csv", index=False)
    _, output, _ = cli("compare", "in.csv", "--label=stars", "--by=shop", "--pair=b", "--pair= A")
    table = pd.read_csv(io.StringIO(output))
    assert list(table.columns) == ["a", "b", "difference", "low", "high", "differs"]
    assert table.iloc[0, [0, 1, 2, 5]].tolist() == ["B", "A", pytest.approx(1.2), True]


def test_every_pair_allows_for_their_number(stars):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"shop": np.arange(2000) % 4, "stars": rng.integers(1, 6, 2000)})
    every, one = stars.compare(frame, "shop"), stars.compare(frame, "shop", pair=(0, 1.0))
    assert len(every) == 6 and every["difference"][0] == one["difference"][0]
    widths = [table["high"][0] - table["low"][0] for table in (every, one)]
    stretch = stats.t.isf(0.05 / 6, 998) / stats.t.isf(0.05, 998)
    assert widths[0] / widths[1] == pytest.approx(stretch, rel=0.005)


@pytest.mark.slow
def test_random_parts_seldom_differ(stars):
    def any_differs(seed):
        labels = np.random.default_rng(seed).integers(1, 6, 900)
        frame = pd.DataFrame({"part": np.arange(900) % 6, "stars": labels})
        return stars.compare(frame, "part")["differs"].any()

    assert 0 < np.mean([any_differs(seed) for seed in range(120)]) <= 0.1


def test_error_that_an_audits_groups_share_cancels(exported):
    """With few labels, much of what is unknown is the model's bias, which both groups have."""
    model, frame = sentiquant.load(exported), reviews(20_000, seed=5, groups=1, noise=0.5)
    frame["half"] = frame.index % 2
    sheet = model.audit(frame, "half", per_group=6)
    audit = sheet.assign(label=sheet["Stars"])
    each = model.quantify(frame, "half", audit=audit, measure="net")
    apart = model.compare(frame, "half", audit=audit)
    if_independent = np.hypot(*(each["high"] - each["low"]))
    assert 0.1 < (apart["high"] - apart["low"]).item() < 0.9 * if_independent


@pytest.mark.filterwarnings("ignore:These shares are uncorrected")
def test_uncorrected_answers_never_differ(two_shops):
    found = sentiquant.load(predicted="stars").compare(two_shops, "shop")
    assert found.iloc[0, 2:].tolist() == [pytest.approx(-1.2), -2, 2, False]


def test_a_range_a_joined_label_and_periods(stars, two_shops):
    on_a_range = sentiquant.load(label="stars", scale="1..5").compare(two_shops, "shop")
    assert on_a_range["difference"].item() == pytest.approx(-1.8)
    unhappy = stars.compare(two_shops, "shop", combine="unhappy=1,2")
    assert unhappy["difference"].item() == pytest.approx(0.6)
    dated = two_shops.assign(on=two_shops["shop"].map({"A": "2024-01-09", "B": "2024-02-20"}))
    months = stars.compare(dated, date="on", every="month", pair=("2024-02-01", "2024-01-01"))
    assert months["difference"].item() == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Name what to compare"),
        ("--by shop --pair A", "Name two groups"),
        ("--by shop --pair A --pair C", "called 'C'. The groups are: A, B"),
        ("--by shop --pair A --pair a", "names 'A' twice"),
        ("--by shop --where shop=A", "needs two groups"),
        ("--by row", "the limit for comparing every pair is 1,000"),
    ],
)
def test_mistakes_are_named(cli, two_shops, options, message):
    pd.concat([two_shops] * 3).assign(row=range(1200)).to_csv("in.csv", index=False)
    code, output, messages = cli("compare", "in.csv", "--label=stars", *options.split())
    assert (code, output) == (1, "") and message in messages

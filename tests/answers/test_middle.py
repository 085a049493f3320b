"""Where a scale's middle is, and which of its ends is the best."""

import io
from pathlib import Path

import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError

pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")

NPS_BANDS = {"promoters": [9, 10], "passives": [7, 8], "detractors": list(range(7))}


def column(counts):
    return pd.DataFrame({"y": [label for label, count in counts.items() for _ in range(count)]})


def figure(counts, measure="net", role="label", scale=None, **options):
    model = sentiquant.load(**{role: "y"}, scale=scale)
    return model.quantify(column(counts), measure=measure, **options)[measure].item()


@pytest.mark.parametrize("role", ["label", "predicted"])
@pytest.mark.parametrize(
    ("counts", "net"),
    [
        ({"slightly negative": 1, "neutral": 4, "slightly positive": 4, "very positive": 1}, 0.4),
        ({"Neutral": 2, "Satisfied": 3, "Very satisfied": 5}, 0.8),
        ({"neutral": 6, "negative": 4}, -0.4),
        ({"agree": 6, "strongly agree": 4}, 1),
        ({"poor": 1, "fair": 2, "good": 3, "very good": 2, "excellent": 2}, 0.6),
        ({"good": 5, "excellent": 5}, 1),
        ({3: 2, 4: 3, 5: 5}, 0.8),
        ({4: 5, 5: 5}, 1),
        ({"2 out of 5": 1, "3 out of 5": 6, "4 out of 5": 3}, 0.2),
        ({"1/5": 6, "2/5": 4}, -1),
        ({"Rated 3 out of 5 stars": 5, "Rated 4 out of 5 stars": 5}, 0.5),
        ({"6/10": 5, "7/10": 5}, 1),
        ({7: 2, 8: 3, 10: 5}, 1),
        ({-1: 1, 0: 5, 1: 2, 2: 2}, 0.3),
        ({"3 - Neutral": 5, "4 - Satisfied": 5}, 0.5),
        ({"1 - Extremely satisfied": 5, 2: 2, 3: 2, "5 - Not at all satisfied": 1}, 0.6),
        ({"1 (best)": 5, 2: 2, 3: 2, 5: 1}, 0.6),
        ({1: 5, 2: 2, 3: 2, "5 (worst)": 1}, 0.6),
        ({"1 - Very good": 7, 2: 1, 3: 1, "4 - Very poor": 1}, 0.6),
        ({"1 Stern": 2, "3 Sterne": 3, "5 Sterne": 5}, 0.3),
        ({"0 - Not at all likely": 2, 5: 3, "10 - Extremely likely": 5}, 0.3),
    ],
)
def test_net_is_the_hand_worked_one_whichever_labels_occur(counts, net, role):
    assert figure(counts, role=role) == pytest.approx(net)


@pytest.mark.parametrize(
    ("scale", "net"),
    [
        (["neutral", "happy", "thrilled"], 2 / 3),
        (["furious", "cross", "neutral", "glad"], -1 / 4),
        (["not at all likely", "slightly likely", "likely", "very likely", "extremely likely"], 0),
        ([3, 4, 5], 2 / 3),
        ([-1, 0, 1, 2, 3], 2 / 5),
    ],
)
def test_a_listed_scale_is_placed_by_its_meaning_too(scale, net):
    assert figure(dict.fromkeys(scale, 1), scale=scale) == pytest.approx(net)


@pytest.mark.parametrize(
    "numbers",
    [
        (1, 2),
        (1, 2, 3),
        (2, 3, 4),
        (1, 2, 3, 4),
        (4, 5, 9, 10),
        range(6),
        range(-1, 6),
        (1, 2, 3, 4, 5, 7),
    ],
)
def test_only_a_figure_that_needs_an_unknown_middle_asks_for_the_scale(numbers):
    counts, model = dict.fromkeys(numbers, 5), sentiquant.load(label="y")
    frame = column(counts).assign(shop=lambda rows: rows.index % 2)
    assert model.quantify(frame)["share"].sum() == pytest.approx(1)
    assert figure(counts, "mean") == pytest.approx(sum(numbers) / len(numbers))
    for asked in (
        lambda: figure(counts),
        lambda: model.compare(frame, "shop"),
        lambda: model.quantify(frame, report="r.html"),
    ):
        with pytest.raises(InputError, match=r"middle is not known.*--scale"):
            asked()


def test_labels_in_unknown_words_are_ranked_only_once_their_direction_is_given():
    counts = {"1 - sehr gut": 6, "2 - gut": 2, "3 - mittel": 1, "5 - sehr schlecht": 1}
    assert figure(counts, "mean") == pytest.approx(1.8)
    for asked in ({}, {"measure": "mean", "report": "r.html"}, {"scale": "bad,ok,good"}):
        with pytest.raises(InputError, match="--scale 5,4,3,2,1 if 1 is the best"):
            figure(counts, **asked)
    with pytest.raises(InputError, match="--scale 5,4,3,2,1 if 1 is the best"):
        sentiquant.init("made", column(counts).assign(text="some words"), text="text", label="y")
    assert figure(counts, scale="5,4,3,2,1") == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("counts", "scale"),
    [
        ({"positive": 3, "negative": 1}, "positive,neutral,negative"),
        ({"1 - Very satisfied": 3, "5 - Very dissatisfied": 1}, "1,2,3,4,5"),
    ],
)
def test_a_scale_that_its_words_contradict_is_refused(counts, scale):
    with pytest.raises(InputError, match="from the worst to the best"):
        figure(counts, scale=scale)


def test_agreeing_with_a_complaint_can_be_the_worst():
    assert figure({"agree": 3, "disagree": 1}, scale="agree,disagree") == pytest.approx(-0.5)


def test_the_end_that_was_taken_as_the_best_is_said_with_the_figures_and_in_the_report(cli):
    column({1: 3, 2: 1, 5: 1}).to_csv("in.csv", index=False)
    said = cli("quantify", "in.csv", "--label=y", "--report=r.html")[2]
    assumed = "5 is taken as the best and 1 as the worst. If 1 is the best, pass --scale 5,4,3,2,1."
    assert assumed in said and assumed in Path("r.html").read_text("utf-8").partition("<h2")[0]


def test_a_label_that_never_occurs_doesnt_flip_a_ranking():
    kettle = column({"Neutral": 30, "Satisfied": 10}).assign(product="Kettle")
    toaster = column({"Dissatisfied": 18, "Satisfied": 20, "Very satisfied": 2})
    frame = pd.concat([kettle, toaster.assign(product="Toaster")])
    table = sentiquant.load(label="y").compare(frame, "product")
    assert table["difference"].item() == pytest.approx(0.25 - 0.10)


def test_words_of_one_side_keep_their_points_in_a_mean():
    assert figure({"neutral": 1, "satisfied": 1, "very satisfied": 2}, "mean") == 4.25


def test_the_top_of_a_scale_is_folded_as_its_top():
    counts, words = {3: 2, 4: 3, 5: 5}, "negative,neutral,positive"
    assert figure(counts, role="predicted", scale=words) == pytest.approx(0.8)
    for part in ([2, 3, 4], range(55, 96)):
        with pytest.raises(InputError, match="middle is not known"):
            figure(dict.fromkeys(part, 1), role="predicted", scale=words)
    nearly_whole = dict.fromkeys(range(3, 98), 1)
    assert figure(nearly_whole, role="predicted", scale=words) == pytest.approx(0)


def test_a_degree_that_is_not_known_is_not_left_out_of_a_columns_scale():
    counts = {"Not at all satisfied": 1, "Slightly satisfied": 9, "Very satisfied": 10}
    with pytest.raises(InputError, match="don't tell a scale"):
        figure(counts, role="predicted")


@pytest.mark.parametrize("role", ["label", "predicted"])
@pytest.mark.parametrize("points", [(0, 1, 2, 3, 8, 9, 10), (1, 9, 10), (0, 1, 10), (0, 8, 9, 10)])
def test_a_polarised_sample_keeps_all_its_ratings(points, role):
    mean = figure(dict.fromkeys(points, 3), "mean", role)
    assert mean == pytest.approx(sum(points) / len(points))


@pytest.mark.parametrize("role", ["label", "predicted"])
def test_what_may_be_codes_or_ratings_is_refused_with_both_ways_out(role):
    counts, ten_points = {0: 2, 1: 2, 8: 3, 9: 3}, ",".join(map(str, range(11)))
    with pytest.raises(InputError, match=f"pass --scale {ten_points}. If it is a total"):
        figure(counts | {2: 1}, "mean", role)
    assert figure(counts, "mean", role, scale=ten_points) == pytest.approx(5.3)


def test_net_goes_by_bands_that_cover_the_scale(cli):
    counts = {0: 1, 5: 2, 6: 3, 7: 2, 9: 1, 10: 1}
    assert figure(counts, combine=NPS_BANDS) == pytest.approx(0.2 - 0.6)
    column(counts).to_csv("in.csv", index=False)
    bands = [f"--combine={name}={','.join(map(str, own))}" for name, own in NPS_BANDS.items()]
    output = cli(
        "quantify", "in.csv", "--label=y", *bands, "--measure=net", "--census", "--report=r.html"
    )[1]
    assert pd.read_csv(io.StringIO(output))["net"].item() == pytest.approx(-0.4)
    assert "is −40. That is 20% “9” or “10” minus 60% “0”, “1”" in Path("r.html").read_text("utf-8")


def test_net_refuses_other_bands_only_if_they_straddle_the_middle():
    counts = {1: 1, 2: 1, 3: 2, 4: 3, 5: 3}
    assert figure(counts, combine={"unhappy": [1, 2]}) == pytest.approx(0.4)
    with pytest.raises(InputError, match="--combine unhappy joins labels that the net score"):
        figure(counts, combine={"unhappy": [1, 2, 3]})
    with pytest.raises(InputError, match="has good at the worst end"):
        figure(counts, combine={"good": [1, 2], "bad": [3, 4, 5]})

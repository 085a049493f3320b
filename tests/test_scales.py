import numpy as np
import pandas as pd
import pytest

from sentiquant import InputError
from sentiquant.data.guess import guess_scale, scale_option
from sentiquant.data.tables import parse_labels
from sentiquant.errors import OffTheScaleError
from sentiquant.scales import ContinuousScale, OrderedScale, make_scale, scale_spec


def column(*cells):
    return pd.Series(cells, index=range(2, len(cells) + 2), dtype="str")


def test_labels_are_read_however_they_are_spelt():
    assert OrderedScale([-1, 0, 5]).parse(column("5.0", " 5", "5,0", "−1", "+0"), "f").tolist() == [
        2,
        2,
        2,
        0,
        1,
    ]
    assert OrderedScale(["very bad", "good"]).parse(column("GOOD ", "Very  bad"), "f").tolist() == [
        1,
        0,
    ]


def test_full_width_digits_and_decomposed_accents_are_the_same_labels():
    assert OrderedScale([-1, 5]).parse(column("５", "－１"), "f").tolist() == [1, 0]
    assert OrderedScale(["déçu", "ravi"]).parse(column("De\u0301c\u0327u"), "f").tolist() == [0]


def test_an_unknown_label_names_its_row():
    with pytest.raises(
        InputError, match=r"f\.csv, row 3: the label 'meh' is not on the scale bad < good"
    ):
        OrderedScale(["bad", "good"]).parse(column("bad", "meh"), "f.csv")


def test_an_unknown_label_keeps_its_error_class_when_advice_is_added():
    with pytest.raises(OffTheScaleError, match="give it to --missing"):
        parse_labels(column("bad", "meh"), OrderedScale(["bad", "good"]), "f.csv")


def test_decimal_commas_are_read_unless_they_could_be_thousands():
    assert ContinuousScale(-1, 1).parse(column("-0,344", "1,000", ".5"), "f").tolist() == [
        -0.344,
        1,
        0.5,
    ]
    with pytest.raises(InputError, match="row 2: the label '1,234' is not clearly a number"):
        ContinuousScale(0, 5000).parse(column("1,234"), "f")


@pytest.mark.parametrize("cell", ["nan", "inf", "1.5", "1_0"])
def test_a_range_refuses_what_is_not_in_it(cell):
    with pytest.raises(InputError, match="row 2"):
        ContinuousScale(-1, 1).parse(column(cell), "f")


def test_any_range_is_minus_one_to_one_for_a_model():
    scale = make_scale("0..100")
    assert scale.targets(np.array([0, 75])).tolist() == [-1, 0.5]
    assert scale.decode(np.array([[0.5], [3.0]])).tolist() == [75, 100]


@pytest.mark.parametrize("spec", [["one"], ["a", "A"], [1, 1.0], ["a", " "], "1..1", "a..b"])
def test_what_is_no_scale_is_refused(spec):
    with pytest.raises(InputError):
        make_scale(spec)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["10", "9", "8.0"], list(range(1, 11))),
        (["5", "1", "2", "4"], [1, 2, 3, 4, 5]),
        (["1", "-1"], [-1, 1]),
        (["0.5", "1"], [0.5, 1.0]),
        (["Positive", "negative ", "NEUTRAL"], ["negative", "neutral", "positive"]),
        (
            ["agree", "strongly agree", "disagree"],
            ["strongly disagree", "disagree", "agree", "strongly agree"],
        ),
        ([str(n / 20 - 0.4) for n in range(20)], "-1..1"),
    ],
)
def test_plain_scales_are_guessed(cells, expected):
    assert scale_spec(guess_scale(column(*cells), "f")) == expected


def test_other_words_are_never_sorted():
    with pytest.raises(InputError, match=r"order of these labels is not known.*--scale"):
        guess_scale(column("good", "bad", "ok"), "f")


def test_a_stray_label_is_pointed_at():
    with pytest.raises(InputError, match="row 22: the label 'n/a'"):
        guess_scale(column(*["1", "2"] * 10, "n/a"), "f")


def test_the_scale_option():
    assert scale_option("bad, ok,good") == ["bad", "ok", "good"]
    assert scale_option("5,4,3") == [5, 4, 3]
    assert scale_option("-1..1") == "-1..1"

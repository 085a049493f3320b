"""An LLM's answer counts where it plainly gives one label."""

import pandas as pd
import pytest

import sentiquant
from tests.encoders import WORDS
from tests.workspaces import reviews

pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")


def label_of(answer, scale):
    frame = pd.DataFrame({"llm": [answer, *map(str, scale)]})
    label = sentiquant.load(predicted="llm", scale=scale).predict(frame)["prediction"][0]
    return None if pd.isna(label) else label


@pytest.mark.parametrize(
    "answer",
    [
        "Sentiment: Negative",
        "**Sentiment:** negative\n**Reason:** the start is positive, but the end isn't",
        "Negative. The buyer has nothing positive to say.",
        "Negative - the parcel was late",
        "NEGATIVE (confidence: 0.9)",
        "Negative, because it broke",
        "Negative\n\nThe buyer waited 3 or 4 weeks.",
        "Negative. It took 2 to 3 weeks.",
        "The sentiment of this review is **negative**.",
        "The overall sentiment is: Negative",
        "Answer: negative",
        '{"sentiment": "negative", "confidence": 0.93}',
        '```json\n{\n  "reason": "not positive",\n  "label": "Negative"\n}\n```',
        "[{'label': 'NEGATIVE', 'score': 0.99}]",
        '{"tone": "negative"}',
        "<think>Sentiment: positive? No, it is sarcasm.</think>\n\nNegative",
        "So it may be positive.</think>Sentiment: Negative",
    ],
)
def test_one_label_is_read(answer):
    assert label_of(answer, WORDS) == "negative"


@pytest.mark.parametrize(
    "answer",
    [
        "Not negative.",
        "Sentiment: not negative",
        "Positive or negative",
        "Positive/Negative",
        "Positive. Actually, negative.",
        "Positive, but negative about the price",
        "Negative: 0.1\nPositive: 0.9",
        "Sentiment: positive, negative",
        "I can't say whether it is positive, negative, or neutral.",
        'I cannot label this as "positive".',
        '{"food": "positive", "service": "negative"}',
        '[{"label": "positive", "score": 0.1}, {"label": "negative", "score": 0.9}]',
        "<think>Sentiment: positive, I suppose, though",
        "Good question! I would need more context.",
    ],
)
def test_an_answer_that_gives_none_or_several_has_no_label(answer):
    assert label_of(answer, WORDS) is None


@pytest.mark.parametrize(
    ("answer", "stars"),
    [
        ("Rating: 4/5", 4),
        ("4 stars. The buyer liked 2 of the 3 dishes and would come back.", 4),
        ('{"stars": 2, "confidence": 1}', 2),
        ('{"sentiment": "positive", "stars": 4}', 4),
        ("<think>maybe 2</think> 5", 5),
        ("3 or 4", None),
        ("Rating: 3 to 4", None),
        ("Rating: 8/10", None),
        ("2 of the dishes were cold, so I can't rate it", None),
    ],
)
def test_ratings(answer, stars):
    assert label_of(answer, [1, 2, 3, 4, 5]) == stars


def test_a_users_own_labels_are_read_in_the_same_way():
    scale = ["cross", "so-so", "glad!"]
    answers = ["Label: Cross", "So-so. It is fine.", "glad!", '{"mood": "glad"}']
    assert [label_of(each, scale) for each in answers] == ["cross", "so-so", "glad!", "glad!"]


def test_the_scale_is_told_from_answers_that_all_differ():
    labels = ["Positive"] * 3000 + ["Neutral"] + ["Negative"] * 999
    answers = [f"{label}. See review {number}." for number, label in enumerate(labels)]
    shares = sentiquant.load(predicted="llm").quantify(pd.DataFrame({"llm": answers}))
    assert (4000 * shares["share"]).tolist() == pytest.approx([999, 1, 3000])


def test_a_corrected_prediction_beats_its_stale_probabilities():
    frame = pd.DataFrame(
        {"prediction": ["negative", "positive"], "p_negative": 0.1, "p_positive": 0.9}
    )
    model = sentiquant.load(predicted="prediction")
    shares = model.quantify(frame.assign(status="ok"))
    assert shares["share"].tolist() == pytest.approx([(1 + 0.1) / 2, 0.9 / 2])
    assert "In 1 of the rows, 'prediction' is not the label" in " ".join(shares.attrs["notes"])


def test_a_models_own_choice_of_a_less_likely_label_is_no_correction(exported):
    mixed = reviews(300, seed=1)["Review"] + " " + reviews(300, seed=2)["Review"]
    written = sentiquant.load(exported).predict(pd.DataFrame({"Review": mixed}))
    probabilities, column = (
        written[["p_1", "p_2", "p_3"]].to_numpy(copy=True),
        sentiquant.load(predicted="prediction"),
    )
    assert (written["prediction"] != probabilities.argmax(axis=1) + 1).any()
    assert column.quantify(written)["share"].tolist() == pytest.approx(probabilities.mean(axis=0))

    corrected = (written["prediction"] == 3).to_numpy(bool)
    written.loc[corrected, "prediction"], probabilities[corrected] = 1, [1, 0, 0]
    assert column.quantify(written)["share"].tolist() == pytest.approx(probabilities.mean(axis=0))
    assert "prediction_rank" not in column.audit(written, text="Review", total=5)


def test_a_label_that_looks_like_an_empty_cell_counts_if_the_scale_has_it():
    frame = pd.DataFrame({"pain": ["None", "none", "some", "N/A"]})
    shares = sentiquant.load(label="pain", scale="much,some,none").quantify(frame)
    assert shares["share"].tolist() == pytest.approx([0, 1 / 3, 2 / 3])


@pytest.mark.parametrize("command", ["quantify", "predict", "audit"])
@pytest.mark.parametrize(
    "twice", ["--predicted a --predicted b", "--text=a --text b", "--scale a,b --scale b,a"]
)
def test_an_option_that_takes_one_value_refuses_two(cli, command, twice):
    code, _, said = cli(command, "in.csv", *twice.split())
    assert code == 1 and f"{twice[:6]}" in said and "is given 2 times" in said

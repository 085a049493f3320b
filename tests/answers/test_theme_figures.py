"""Several themes a text, each with its own sentiment. All the reviews and labels are synthetic."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.scorers.base import Description, ThemeModels
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.scales import OrderedScale

pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")

WORDS = ["negative", "neutral", "positive"]
FRAME = {"Food": ["soup"], "Crew": ["steward"], "Seat": ["legroom"]}
COLUMNS = [f"theme: {name}" for name in FRAME]
UNLISTED = {"Food": "stew", "Crew": "purser", "Seat": "cushion"}  # what the frame doesn't know


class ByItsWords:
    """Positive for `lovely`, negative for `awful`, and neutral for both or neither."""

    def __init__(self, theme_models=None):
        self.description = Description(
            name="words", scale=OrderedScale(WORDS), theme_models=theme_models
        )

    def score(self, rows):
        text = rows["text"].str
        ranks = (1 + text.contains("lovely").astype(int) - text.contains("awful")).to_numpy(int)
        return Scores(ranks, np.eye(3)[ranks], np.zeros(len(rows), int))


@pytest.fixture
def model():
    return sentiquant.Model(ByItsWords())


def flights(count, seed=0, shares=(0.5, 0.3, 0.2), unhappy=(0.7, 0.2, 0.5), unlisted=0.0, **more):
    """Reviews with their true themes. Some name a theme in a word that the frame lacks."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(count):
        row, sentences = dict.fromkeys(COLUMNS, ""), [f"Trip {seed}-{number} took place."]
        for name, share, of_those in zip(FRAME, shares, unhappy, strict=True):
            if rng.random() < share:
                is_unhappy = rng.random() < of_those
                word = UNLISTED[name] if rng.random() < unlisted else FRAME[name][0]
                sentences.append(f"The {word} was {'awful' if is_unhappy else 'lovely'}.")
                row[f"theme: {name}"] = "negative" if is_unhappy else "positive"
        balance = sum({"negative": -1, "positive": 1}.get(cell, 0) for cell in row.values())
        rows.append({"text": " ".join(sentences), "label": WORDS[1 + np.sign(balance)], **row})
    return pd.DataFrame(rows).assign(**more)


def unlabelled(truth):
    return truth.drop(columns=["label", *COLUMNS]).assign(row=range(len(truth)))


def filled(model, truth, by=None, **options):
    sheet = model.audit(unlabelled(truth), by, themes=FRAME, **options)
    labels = truth.iloc[sheet["row"]][["label", *COLUMNS]]
    return sheet.assign(**{name: cells.array for name, cells in labels.items()})


def true_figures(truth, weights=None):
    cells, weights = truth[COLUMNS].to_numpy(), np.ones(len(truth)) if weights is None else weights
    praise, complaint = (np.average(cells == x, 0, weights) for x in ("positive", "negative"))
    share = praise + complaint
    figures = {"share": share, "net": (praise - complaint) / share}
    return pd.DataFrame(figures | {"praise": praise, "complaint": complaint}, list(FRAME))


def by_theme(table):
    return table.set_index("theme").loc[list(FRAME)]


def test_each_theme_has_the_sentiment_of_its_own_part(model):
    texts = [
        "The soup was awful but the steward was lovely",
        "Lovely? The soup was lovely.<br>The legroom was awful",
        "The soup was awful",
        "Nothing happened, which was lovely",
    ]
    frame = pd.DataFrame({"text": texts})
    table = model.themes(frame, themes=FRAME)
    expected = {
        "Food": [3 / 4, -1 / 3, 1 / 4, 2 / 4],
        "Crew": [1 / 4, 1, 1 / 4, 0],
        "Seat": [1 / 4, -1, 0, 1 / 4],
    }
    found = by_theme(table)
    figures = found[["share", "net", "praise", "complaint"]]
    np.testing.assert_allclose(figures, list(expected.values()), atol=0.02)
    assert set(table["basis"]) == {"uncorrected"} and table["pull"].sum() == pytest.approx(0)
    assert (found["share_low"] == 0).all() and (found["share_high"] == 1).all()
    assert found["texts"].tolist()[1:] == ["but the steward was lovely", "The legroom was awful"]

    rows = model.with_themes(frame, FRAME)
    assert rows["theme"].tolist() == ["Food", "Food", "Food", "other"]
    assert rows[COLUMNS].to_numpy().tolist() == [
        ["negative", "positive", ""],
        ["positive", "", "negative"],
        ["negative", "", ""],
        ["", "", ""],
    ]


def test_stars_are_said_to_be_the_whole_texts(stars):
    frame = pd.DataFrame({"text": ["The soup was awful but the steward lovely"], "stars": 1})
    table = stars.themes(frame, themes=FRAME)
    assert by_theme(table)["net"].tolist()[:2] == [-1, -1]
    assert "Each theme gets the label of the whole text" in " ".join(table.attrs["notes"])


def test_an_audit_teaches_the_matcher_and_corrects_the_figures(model):
    truth = flights(1500, unlisted=0.5)
    file, true = unlabelled(truth), true_figures(truth)
    before = by_theme(model.themes(file, themes=FRAME))
    assert (before["share"] < 0.6 * true["share"]).all()

    sheet = filled(model, truth, total=150)
    after = by_theme(model.themes(file, themes=FRAME, audit=sheet, census=True))
    assert set(after["basis"]) == {"audit"}
    for figure in true:
        low, high = (after[f"{figure}_{end}".removeprefix("net_")] for end in ("low", "high"))
        assert true[figure].between(low, high).all()
    assert (after["share"] - true["share"]).abs().max() < 0.025, "the labels alone miss by 0.04"

    rows = model.with_themes(file, FRAME, audit=sheet)
    assert ((rows[COLUMNS] != "") == (truth[COLUMNS] != "")).mean(axis=None) > 0.97
    pd.testing.assert_frame_equal(
        rows[COLUMNS].iloc[sheet["row"]], truth[COLUMNS].iloc[sheet["row"]]
    )


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
def test_intervals_hold_though_the_texts_tell_little(model, weighted):
    """A third of the labels are of other texts, so no matcher can be right."""
    held = []
    for seed in range(25):
        truth = flights(600, seed, unlisted=0.3, group=np.resize(["a", "b"], 600))
        truth.loc[:199, "text"] = truth["text"][:200].to_numpy()[::-1]
        truth["w"] = 1 + 3 * weighted * (truth["theme: Food"] == "")
        design = {"weight": "w"} if weighted else {}
        sheet = filled(model, truth, "group", total=160, seed=seed, **design)
        options = {"themes": FRAME, "audit": sheet, "census": True, **design}
        table = model.themes(unlabelled(truth), "group", **options)
        for group, own in truth.groupby("group"):
            found, true = by_theme(table[table["group"] == group]), true_figures(own, own["w"])
            held.append(
                [
                    true["share"].between(found["share_low"], found["share_high"]).mean(),
                    true["net"].between(found["low"], found["high"]).mean(),
                ]
            )
    assert (np.mean(held, axis=0) >= 0.85).all()


def test_a_fully_labelled_survey_has_the_intervals_of_quantify(model):
    """`quantify` keeps every row's sums, and `themes` only those of the mentions."""
    truth = flights(300).assign(w=np.resize([1, 2, 5], 300), home=np.arange(300) // 4)
    truth = pd.concat([truth, truth.iloc[[0] * 30]], ignore_index=True)
    design = {"weight": "w", "respondent": "home"}
    table = by_theme(model.themes(truth, themes=FRAME, audit_column="label", **design))
    for name in FRAME:
        marked = truth.assign(has=(truth[f"theme: {name}"] != "").astype(int))
        peer = sentiquant.load(label="has", scale=[0, 1]).quantify(marked, **design).iloc[1]
        found = table.loc[name, ["share", "share_low", "share_high"]].to_numpy(float)
        np.testing.assert_allclose(
            found, peer[["share", "low", "high"]].to_numpy(float), atol=0.012
        )


def test_on_a_range_praise_is_above_the_middle():
    truth = flights(400).replace({"negative": "40", "neutral": "50", "positive": "90"})
    model = sentiquant.load(predicted="guess", scale="0..100")
    truth["guess"] = truth["label"]
    table = by_theme(model.themes(unlabelled(truth), audit=filled(model, truth, total=400)))
    cells = truth[COLUMNS].replace("", np.nan).astype(float)
    np.testing.assert_allclose(table["mean"], cells.mean())
    np.testing.assert_allclose(table["complaint"], (cells < 50).mean(), atol=1e-9)


def test_only_sheets_with_themes_audit_them(model):
    truth = flights(500, unlisted=0.5)
    file, sheet = unlabelled(truth), filled(model, truth, total=100)
    plain = filled(model, truth, total=100, seed=1).assign(**dict.fromkeys(COLUMNS, ""))
    assert set(model.themes(file, themes=FRAME, audit=plain)["basis"]) == {"uncorrected"}
    both, one = (model.themes(file, themes=FRAME, audit=x) for x in ([plain, sheet], sheet))
    np.testing.assert_allclose(by_theme(both)["share"], by_theme(one)["share"], atol=0.005)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.drop(columns="theme: Seat"), "it has no column 'theme: Seat'"),
        (lambda sheet: sheet.assign(**{"theme: Seat": "yes"}), "column 'theme: Seat', row"),
    ],
)
def test_a_sheets_mistakes_are_named(model, change, message):
    truth = flights(100)
    with pytest.raises(sentiquant.InputError, match=message):
        model.themes(unlabelled(truth), themes=FRAME, audit=change(filled(model, truth, total=40)))


@pytest.mark.parametrize("kind", ["labels", "marks", "ones and zeros", "a list"])
def test_themes_are_taken_from_columns(model, kind):
    truth = flights(120)
    has = (truth[COLUMNS] != "").set_axis([f"q1_{name}" for name in FRAME], axis="columns")
    columns, options = {
        "labels": (truth[COLUMNS], {}),
        "marks": (has.map(lambda x: "X" * x), {"theme_column": "Q1_*"}),
        "ones and zeros": (has.astype(int), {"theme_column": list(has)}),
        "a list": (
            pd.DataFrame({"codes": ["; ".join(np.array(list(FRAME))[x]) for x in has.to_numpy()]}),
            {"theme_column": "codes"},
        ),
    }[kind]
    table = model.themes(pd.concat([truth[["text"]], columns], axis="columns"), **options)
    found = by_theme(table.assign(theme=table["theme"].str.removeprefix("q1_")))
    compared = ["share", "net"] if kind == "labels" else ["share"]
    np.testing.assert_allclose(found[compared], true_figures(truth)[compared])
    assert set(table["basis"]) == {"uncorrected"}


def test_an_llms_themes_are_corrected_in_the_same_way(cli):
    truth = flights(900, unlisted=1)
    guesses = truth[COLUMNS].mask(np.random.default_rng(1).random((900, 3)) < 0.4, "")
    pd.concat([unlabelled(truth), guesses, truth["label"].rename("stars")], axis=1).to_csv("in.csv")
    cli("audit", "in.csv", "--predicted=stars", "--total=150", "-o", "sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    labels = truth.iloc[sheet["row"]][["label", *COLUMNS]].reset_index(drop=True)
    sheet.assign(**labels).to_csv("sheet.csv", index=False)
    code, output, said = cli("themes", "in.csv", "--label=stars", "--audit=sheet.csv")
    assert code == 0, said
    table, true = by_theme(pd.read_csv(io.StringIO(output))), true_figures(truth)
    assert (table["share"] - true["share"]).abs().max() < 0.05, "the columns miss by 0.08 to 0.2"


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["positive", "negative", "postive"], "", "column 'theme: Food', row 4"),
        (["", "", ""], "", "no row has a theme in the column 'theme: Food'"),
        (["x", "", ""], "--theme-column code*", "has no column like 'code*'"),
    ],
)
def test_a_columns_mistakes_are_named(cli, cells, options, message):
    pd.DataFrame({"text": list("abc"), "label": WORDS, "theme: Food": cells}).to_csv("in.csv")
    code, _, said = cli("themes", "in.csv", "--label=label", *options.split())
    assert code == 1 and message in said


def test_trained_models_answer_for_their_themes():
    class Mentions:
        description = Description(name="mentions", scale=OrderedScale(["no", "yes"]))

        def score(self, rows):
            has = [UNLISTED[name] in text for text, name in rows[["text", "aspect"]].to_numpy()]
            chances = 0.1 + 0.7 * np.array(has)
            return Scores(np.array(has, int), np.c_[1 - chances, chances], np.zeros(len(has)))

    class Toward(ByItsWords):
        def score(self, rows):
            found = [text.partition(UNLISTED[name])[2][:11] for text, name in rows.to_numpy()]
            return super().score(pd.DataFrame({"text": found}, dtype="str"))

    model = sentiquant.Model(ByItsWords(ThemeModels(list(FRAME), Mentions(), Toward())))
    truth = flights(60, unlisted=1)
    pd.testing.assert_frame_equal(model.with_themes(unlabelled(truth))[COLUMNS], truth[COLUMNS])
    shares = by_theme(model.themes(unlabelled(truth)))["share"]
    np.testing.assert_allclose(shares, 0.1 + 0.7 * true_figures(truth)["share"])


@pytest.fixture
def worse_seats():
    """From March, far more people complain of the seats. Nothing else changes."""
    months = [
        flights(400, n, shares=(0.5, 0.3, 0.5 if n > 2 else 0.2), unhappy=(0.7, 0.2, 1), on=on)
        for n, on in enumerate(["2024-01-09", "2024-02-09", "2024-03-09", "2024-04-09"], 1)
    ]
    return pd.concat(months, ignore_index=True)


@pytest.mark.parametrize("audited", [False, True])
def test_a_change_is_marked_and_explained_in_its_theme_alone(model, worse_seats, audited):
    options = {"themes": FRAME, "date": "on", "every": "month"}
    if audited:
        options["audit"] = filled(model, worse_seats, total=150)
    table = model.themes(unlabelled(worse_seats), **options)
    table = table[table["theme"] != "other"].set_index(["theme", "month"])
    marks = table.filter(like="change").stack()
    march = ("Seat", "2024-03-01")
    assert marks[marks != ""].to_dict() == {
        (*march, "share_change"): "up",
        (*march, "complaint_change"): "up",
    }

    parts = model.themes(unlabelled(worse_seats), explain=True, **options)
    assert parts["theme"][parts["moved"]].tolist() == ["Seat"] == [parts["theme"][0]]
    a, b = (f"{parts[f'complaint_{side}'][0]:.0%}" for side in "ab")
    told = f"Complaints about “Seat” rose from {b} to {a} of the texts."
    assert told in parts.attrs["notes"]


def test_a_gap_has_the_figures_of_the_table(model, worse_seats):
    file, options = unlabelled(worse_seats), {"themes": FRAME}
    options["audit"] = filled(model, worse_seats, "on", total=160)
    table = model.themes(file, "on", **options)
    parts = by_theme(model.themes(file, "on", pair=["2024-04-09", "2024-01-09"], **options))
    april = by_theme(table[table["on"] == "2024-04-09"])
    np.testing.assert_allclose(parts[["complaint_a", "net_a"]], april[["complaint", "net"]])
    assert parts["moved"].tolist() == [False, False, True]


def test_no_theme_is_named_where_none_moved(model):
    named = 0
    for seed in range(20):
        file = unlabelled(flights(300, seed, group=np.resize(list("abcde"), 300)))
        named += model.themes(file, "group", themes=FRAME, explain=True)["moved"].any()
    assert named <= 3


def test_groups_are_compared_on_each_themes_figures(model, worse_seats):
    truth = worse_seats.assign(half=np.where(worse_seats["on"] > "2024-03", "late", "early"))
    sheet = filled(model, truth, "half", total=200)
    table = model.compare(unlabelled(truth), "half", themes=FRAME, audit=sheet)
    differing = table[table["differs"]].set_index(["theme", "figure"])["difference"]
    assert list(differing.index) == [("Seat", "share"), ("Seat", "complaint")]
    np.testing.assert_allclose(differing, -0.3, atol=0.06)
    assert not model.compare(unlabelled(truth), "half", themes=FRAME)["differs"].any()


def test_chunks_and_samples_change_no_audited_figure_much(model, monkeypatch):
    truth = flights(900, unlisted=0.3, group=np.resize(["a", "b", "c"], 900))
    options = {"themes": FRAME, "audit": filled(model, truth, "group", total=120)}
    whole = model.themes(unlabelled(truth), "group", **options)
    sampled = model.themes(unlabelled(truth), "group", sample=150, **options)
    found = sampled.merge(whole, on=["group", "theme"])
    assert found["share_y"].between(found["share_low_x"], found["share_high_x"]).all()

    monkeypatch.setattr("sentiquant.files.chunks.CHUNK_CHARACTERS", 5000)
    pd.testing.assert_frame_equal(model.themes(unlabelled(truth), "group", **options), whole)


def test_the_next_steps_draw_a_sheet_with_the_themes(cli):
    flights(50)[["text", "label"]].to_csv("in.csv", index=False)
    Path("frame.txt").write_text("Food: soup")
    said = cli("themes", "in.csv", "--label=label", "--themes=frame.txt")[2]
    assert "These themes' figures are uncorrected" in said
    assert "--themes frame.txt --total 200" in said

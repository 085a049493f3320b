"""Frames as analysts write them, texts as people write them, and how the two are matched."""

from pathlib import Path

import pandas as pd
import pytest

from sentiquant.analysis.themes.file import read_themes, write_themes
from sentiquant.analysis.themes.parts import Parts
from sentiquant.analysis.themes.subjects import is_english
from sentiquant.analysis.themes.words import Words

pytestmark = pytest.mark.filterwarnings("ignore:These themes' figures are uncorrected")

NAMES = ["Parking", "Listening, and involving patients", "Food & drink"]
DESCRIBED = {"Price": ["What it costs", "and whether it is worth it"], "Customs": ['"customs"']}


def mentions(stars, texts, frame, **options):
    rows = stars.with_themes(pd.DataFrame({"text": texts, "stars": 3}), frame, **options)
    cells = rows.filter(like="theme: ") != ""
    return [
        [name.removeprefix("theme: ") for name in cells.columns[own]] for own in cells.to_numpy()
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "Good bed, but the lift broke. staff shrugged",
            ["Good bed,", "but the lift broke.", "staff shrugged"],
        ),
        ("One<br />two &amp;amp; <b>three</b>\\nfour", ["One", "two &  three", "four"]),
        (
            "It cost $4.50, e.g. a coffee. Nice though",
            ["It cost $4.50, e.g. a coffee.", "Nice though"],
        ),
        ("配送は早い。電池は弱い。", ["配送は早い。", "電池は弱い。"]),
        ("See example.com/u?id=77 or 0770.\n090 0123", ["See [link] or [number]"]),
        ("😡 !!", ["😡 !!"]),
        ("a\u2029b", ["a", "b"]),
    ],
)
def test_a_text_is_cut_into_sentences_and_at_its_turns(text, parts):
    found = Parts.of(pd.Series(["First", text, "", "Last"]))
    assert found.texts == ["First", *parts, "", "Last"]
    assert found.counts.tolist() == [1, len(parts), 1, 1]


def test_a_quoted_phrase_is_exact(stars):
    texts = ["Customs took ages", "a rude customer", "the train", "no TRAINING", "trains late"]
    frame = {"Customs": ['"customs"'], "Training": ["“training”", "course"], "Rail": ['"train"']}
    assert mentions(stars, texts, frame) == [["Customs"], [], ["Rail"], ["Training"], []]


def test_the_arabic_article_hides_no_word(stars):
    texts = ["التوصيل سريع", "توصيل ممتاز والسعر مرتفع", "سريع"]
    found = mentions(stars, texts, {"delivery": ["توصيل"], "price": ["سعر"]})
    assert found == [["delivery"], ["delivery", "price"], []]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("frame.txt", "\n".join(NAMES)),
        ("frame.txt", "Theme\n" + "\n".join([*NAMES, "Other"])),
        ("frame.csv", "code\n" + "\n".join(f'"{name}"' for name in NAMES)),
    ],
)
def test_a_frame_of_names_alone(file, text):
    Path(file).write_text(text)
    assert list(read_themes(file).phrases) == NAMES == list(read_themes(NAMES).phrases)


@pytest.mark.parametrize("file", ["frame.txt", "frame.csv", "semicolons.csv", "frame.xlsx"])
def test_a_frame_with_descriptions_and_exact_phrases(file):
    table = pd.DataFrame(
        {"Code": DESCRIBED.keys(), "Description": map(", ".join, DESCRIBED.values())}
    )
    if file.endswith("txt"):
        write_themes(read_themes(DESCRIBED), Path(file))
    elif file.endswith("csv"):
        table.to_csv(file, index=False, sep=";" if "semi" in file else ",")
    else:
        table.to_excel(file, index=False)
    assert read_themes(file).phrases == DESCRIBED


def test_a_frames_header_says_which_of_its_columns_count():
    Path("frame.csv").write_text(
        'Spring frame\n\ncode,Keywords,Theme,owner\n7,"bag,\ncase",Luggage,Al\n'
    )
    assert read_themes("frame.csv").phrases == {"Luggage": ["bag", "case"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The soup was cold, and we had to wait an hour for it.", True),
        ("Fast delivery. Great price. Rude staff, long wait", True),
        ("La comida estaba buena pero no me gustó el servicio, no volveré a comer aquí.", False),
        ("De levering was snel en het eten is goed, we zijn blij over de service.", False),
        ("Le repas était bon mais on a attendu une heure, le service a été lent.", False),
        ("Die Lieferung war schnell, also würde ich es in Zukunft so wieder kaufen.", False),
        ("ขนส่งช้ามาก", False),
    ],
)
def test_only_english_gets_the_english_encoder(text, expected):
    assert is_english(Words.of([text])) == expected


def found_words(stars, texts, **options):
    frame = pd.DataFrame({"text": texts, "stars": 3})
    table = stars.themes(frame, **options)
    return {word for own in table.attrs["themes"].values() for word in own}, table


def test_markup_and_retweets_are_in_no_theme_and_no_quote(stars):
    subjects = ["parcel courier", "refund invoice"]
    texts = [rf"RT {subjects[n % 2]} &amp; {n}<br>{n}\n{n} http://t.co/{n}" for n in range(90)]
    words, table = found_words(stars, texts)
    assert words == {"parcel", "courier", "refund", "invoice", *subjects}
    assert not table["texts"].str.contains(r"&amp|<br|\\n|t\.co").any()


@pytest.mark.parametrize(
    ("sentence", "subjects"),
    [
        ("{}が気に入りました。", ["バッテリー", "配送", "値段"]),
        ("{} 1", ["โปรโมชั่น", "แบตเตอรี่", "น้ำ"]),
    ],
)
def test_found_themes_are_whole_words_in_scripts_without_spaces(stars, sentence, subjects):
    texts = [sentence.format(subjects[n % 3]) + str(n) for n in range(90)]
    words, table = found_words(stars, texts)
    assert words == set(subjects) and table["share"].tolist() == [1 / 3] * 3


def test_without_an_encoder_a_word_that_several_themes_share_is_in_none(stars):
    subjects = ["late flight", "cancelled flight", "flight attendant"] + ["flight"] * 7
    subjects += ["suitcase", "coffee", "website", "refund", "parking"] * 2
    texts = [f"The {subjects[n % 20]} {n}" for n in range(400)]
    words, table = found_words(stars, texts, encoder="none")
    assert "flight" not in words and {"late flight", "cancelled flight", "suitcase"} <= words
    assert set(table["share"][table["theme"] != "other"]) == {0.05, 0.1}


@pytest.mark.slow
def test_an_encoder_matches_by_meaning_and_tells_words_of_one_stem_apart(stars, monkeypatch):
    monkeypatch.delenv("SENTIQUANT_THEME_ENCODER")
    expected = {
        "My suitcase never came": ["Lost luggage"],
        "Our lunch was cold": ["Meals"],
        "Customs took an hour": ["Customs"],
        "I am a loyal customer": [],
        "They lost my bag, but the dinner was tasty": ["Lost luggage", "Meals"],
        "It was a Tuesday": [],
    }
    found = mentions(stars, list(expected), ["Lost luggage", "Meals", "Customs"])
    assert found == list(expected.values())

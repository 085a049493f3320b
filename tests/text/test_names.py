import pickle

import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.scan import mentions
from sentiquant.analysis.scan.mentions import NameList
from sentiquant.analysis.scan.reader import Reader


def names_in(text, *lines):
    return [mention.name for mention in NameList(lines).mentioned(text)]


def test_listed_names_are_found_once_and_the_longest_wins():
    lines = ["America", "Bank of America", "M&S", "m&s", "华为"]
    assert names_in("m&s sues BANK OF AMERICA; M&S wins", *lines) == ["M&S", "Bank of America"]
    assert names_in("Bank of America leaves America", *lines) == ["Bank of America", "America"]
    assert names_in("Americana 买华为", *lines) == ["华为"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("ZTM slumps", ["Zentra Motors"]),
        ("$ZTM and zentra rise", ["Zentra Motors"]),
        ("Zentra Motors (ZTM) and BRK.B", ["Zentra Motors", "$BRK.B"]),
        ("ztm, $ztm, ZTMX and It is all", []),
        ("IT's up", ["$IT"]),
    ],
)
def test_aliases_are_reported_under_the_first_and_tickers_need_capitals(text, found):
    assert names_in(text, "Zentra Motors | Zentra|$ztm |", "$IT", "$BRK.B") == found


def test_an_alias_on_two_lines_counts_for_both():
    assert names_in("Delta is up", "Delta Air | Delta", "Delta Co | Delta") == [
        "Delta Air",
        "Delta Co",
    ]


def test_the_model_is_given_the_alias_that_the_text_has():
    reader = Reader({"text": "t"}, names=NameList(["Zentra Motors | $ZTM"]))
    chunk = reader.read(pd.DataFrame({"t": ["$ZTM falls"]}))
    assert chunk.rows["aspect"].tolist() == ["$ZTM"]
    assert chunk.table["aspect"].tolist() == ["Zentra Motors"]


def test_names_that_share_a_first_word_are_not_each_tried(monkeypatch):
    names = NameList(f"Bank of Town{number}" for number in range(10_000))
    made = []
    monkeypatch.setattr(mentions, "normalise", lambda text, **_: made.append(text) or text)
    assert [each.name for each in names.mentioned("bank of town77")] == ["Bank of Town77"]
    assert len(made) == 1


def test_a_very_long_name_can_be_sent_to_a_worker():
    name = "word " * 2000
    assert pickle.loads(pickle.dumps(NameList([name]))).mentioned(name)


def test_common_words_and_names_never_found_are_pointed_out(cli, exported, tmp_path):
    frame = pd.DataFrame({"Review": ["It is great", "Borvik is awful"]})
    lines = ["IT", "$ALL", "Borvik", "Quorra Bank"]
    frame.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "names.txt").write_text("\n".join(lines))
    for command in ("predict", "quantify"):
        said = cli(
            command, tmp_path / "in.csv", "--model", exported, "--aspects", tmp_path / "names.txt"
        )[2]
        assert "common words, and match in any letter case: IT." in said
        assert "2 names were never found: $ALL, Quorra Bank" in said
    with pytest.warns(UserWarning, match="common words"):
        answers = sentiquant.load(exported).predict(frame, aspects=lines)
    assert "2 names were never found: $ALL, Quorra Bank" in answers.attrs["notes"]

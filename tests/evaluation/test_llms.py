"""LLMs among the scorers, on a stand-in server."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.llm_server import by_words

WORDS = {"negative": "awful", "neutral": "plain", "positive": "superb"}
BOTH = ["evaluate", "in.csv", "--model", "llm:sloppy", "--model", "llm:careful", "--json"]


@pytest.fixture(autouse=True)
def labelled(llm_server, outside_a_workspace):
    def answer(call):
        is_lost = call.body["model"] == "sloppy" and "plain" in call.text
        return "Hard to say" if is_lost else by_words(call)

    llm_server.answer = answer
    rows = [(f"Meal {n} was {word}", label) for n in range(20) for label, word in WORDS.items()]
    frame = pd.DataFrame([*rows, ("Nobody labelled this", "")], columns=["text", "label"])
    frame.assign(aspect="not to be sent", old=frame["label"]).to_csv("in.csv", index=False)


def test_two_llms_and_a_column(cli, llm_server, score_cache):
    Path("rules.txt").write_text("Mind the sarcasm.")
    command = [*BOTH, "--predicted", "old", "--instructions", "rules.txt"]
    _, out, said = cli(*command)
    ranking = pd.DataFrame(json.loads(out)["ranking"]).set_index("scorer")
    assert ranking["unanswered"].to_dict() == {"llm:careful": 0, "old": 0, "llm:sloppy": 20}
    assert ranking["clearly_behind"].tolist() == [False, False, True]
    assert ranking["texts_per_second"].notna().tolist() == [True, False, True]
    asked = [(call.body["model"], *call.sent.values()) for call in llm_server.calls]
    assert len(asked) == len(set(asked)) == 120 and {len(each) for each in asked} == {2}
    assert all("Mind the sarcasm." in call.prompt for call in llm_server.calls)
    assert said.count("Sending 60 texts") == said.count("in 60 requests") == 2

    _, out, said = cli(*command)
    assert len(llm_server.calls) == 120 and "came from the cache" in said
    assert {each["texts_per_second"] for each in json.loads(out)["ranking"]} == {None}


def test_nothing_is_sent_if_a_later_llm_would_pass_the_limit(cli, llm_server, score_cache):
    assert cli("evaluate", "in.csv", "--model", "llm:sloppy", "--where", "label!=neutral")[0] == 0
    llm_server.calls.clear()
    code, _, said = cli(*BOTH, "--token-limit", 5000)
    assert (code, llm_server.calls) == (1, [])
    assert "Sending 20 texts" in said and "This would send 60 texts" in said


def test_only_an_audits_labelled_rows_are_sent(cli, llm_server):
    pd.read_csv("in.csv").dropna().drop(columns="label").to_csv("in.csv", index=False)
    cli("audit", "in.csv", "--total", 30, "--scale", ",".join(WORDS), "-o", "sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(label=sheet["old"][:25]).to_csv("sheet.csv", index=False)
    code, _, said = cli(*BOTH, "--audit", "sheet.csv")
    assert code == 0 and said.count("Sending 25 texts") == 2
    assert sorted(llm_server.texts) == sorted(2 * sheet["text"][:25].tolist())


def test_instructions_go_to_the_llm_alone_and_need_one(cli, exported):
    Path("rules.txt").write_text("Mind the sarcasm.")
    pd.DataFrame({"Review": ["superb", "awful"], "Stars": [3, 1]}).to_csv("in.csv", index=False)
    command = ["evaluate", "in.csv", "--instructions", "rules.txt", "--model", exported]
    assert "--instructions is for" in cli(*command)[2]
    assert cli(*command, "--model", "llm:careful")[0] == 0

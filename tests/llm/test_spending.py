"""What is sent, where to, and that nothing is paid for twice."""

import re
import shlex
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from sentiquant.analysis.scan import forecast
from sentiquant.cli import labelling
from tests.llm_server import KEY, StandIn, by_words

QUANTIFY = ["quantify", "reviews.csv", "--model", "llm:tiny"]


def labelled_sheet(cli):
    assert cli("audit", *QUANTIFY[1:], "--total", 12, "-o", "sheet.csv")[0] == 0
    pd.read_csv("sheet.csv").assign(label="positive").to_csv("sheet.csv", index=False)


def test_the_host_and_the_size_come_first_and_the_use_last(llm_server, reviews, cli):
    pd.concat([reviews, reviews]).to_csv("reviews.csv", index=False)
    _, _, err = cli(*QUANTIFY)

    sending = re.search(
        rf"Sending 60 texts to tiny at {llm_server.host}: about ([\d,]+) tokens", err
    )
    words = sum(len(f"{call.prompt} {call.text}".split()) for call in llm_server.calls)
    assert words < int(sending[1].replace(",", "")) < 3 * words
    used = f"Used 6,000 input and 420 output tokens of tiny at {llm_server.host}, in 60 requests."
    assert sending.start() < err.index(used)


@pytest.mark.parametrize(
    "command",
    [
        ["predict"],
        ["quantify"],
        ["quantify", "--audit", "sheet.csv"],
        ["themes", "--themes", "themes.txt", "--audit", "sheet.csv"],
        ["evaluate", "--label", "stars"],
    ],
)
def test_past_the_limit_nothing_is_sent_and_the_offered_limit_works(
    llm_server, reviews, cli, command
):
    reviews.assign(stars="neutral").to_csv("reviews.csv", index=False)
    Path("themes.txt").write_text("Orders: order\n")
    labelled_sheet(cli)
    code, _, err = cli(*command, *QUANTIFY[1:], "--token-limit", 2000)
    assert (code, llm_server.calls) == (1, [])
    assert "The limit is 2,000 tokens" in err
    assert ("--sample" in err) == (command[0] != "evaluate")

    offered = re.search(r"--token-limit (\d+)", err)[1]
    assert cli(*command, *QUANTIFY[1:], "--token-limit", offered)[0] == 0
    assert len(llm_server.calls) == 60


def test_a_sample_with_an_audit_sends_what_it_announces(llm_server, reviews, cli):
    labelled_sheet(cli)
    _, _, err = cli(*QUANTIFY, "--sample", 10, "--audit", "sheet.csv")
    assert "Sending 22 texts" in err
    assert len(llm_server.calls) == 22


def test_rows_beyond_a_sample_are_announced_too(llm_server, reviews, cli):
    Path("themes.txt").write_text("Orders: order\n")
    options = ["--themes", "themes.txt", "--sample", 10, "--rows", "rows.csv"]
    _, _, err = cli("themes", *QUANTIFY[1:], *options)
    assert re.findall(r"Sending (\d+)", err) == ["10", "50"]


def test_a_model_that_uses_more_than_was_estimated_stops_at_the_limit(llm_server, reviews, cli):
    usage = {"usage": {"prompt_tokens": 100, "completion_tokens": 4900}}
    llm_server.answer = lambda call: by_words(call) | usage
    code, _, err = cli(*QUANTIFY, "--token-limit", 20_000, "--concurrency", 1)
    assert (code, len(llm_server.calls)) == (1, 4)
    assert "reached its limit of 20,000 tokens" in err


def test_many_texts_get_the_offer_of_a_student(llm_server, reviews, cli, monkeypatch):
    assert "--teacher" not in cli(*QUANTIFY)[2]
    monkeypatch.setattr(forecast, "_WORTH_A_STUDENT", 50)
    assert "--teacher" in cli(*QUANTIFY)[2]
    assert "--teacher" in cli(*QUANTIFY, "--token-limit", 10)[2]


def test_the_cache_goes_by_server_model_and_prompt(
    llm_server, reviews, cli, score_cache, monkeypatch
):
    reviews[:2].to_csv("reviews.csv", index=False)
    Path("rules.txt").write_text("Be strict.")
    llm_server.answer = lambda call: "No idea" if "1" in call.text else by_words(call)

    def requests(*options, server=llm_server):
        server.calls = []
        assert cli("predict", "reviews.csv", *options)[0] == 0
        return len(server.calls)

    model = ["--model", "llm:tiny"]
    assert requests(*model) == 2
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    assert requests(*model) == 0
    assert requests("--model", "llm:large") == 2
    assert requests(*model, "--instructions", "rules.txt") == 2
    assert requests(*model, "--scale", "bad,good") == 2
    assert requests(*model, "--no-cache") == 2
    with StandIn() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        assert requests(*model, server=other) == 2


def test_no_file_or_message_has_the_key(llm_server, reviews, cli, score_cache, tmp_path):
    labelled_sheet(cli)
    code, out, err = cli(*QUANTIFY, "--report", "report.html", "--workers", 2)

    assert (code, {call.key for call in llm_server.calls}) == (0, {KEY})
    assert "An LLM needs no workers" in err
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in each for each in [*written, (out + err).encode()])
    assert b"Order" not in score_cache.read_bytes()


def test_a_sheet_that_remembers_an_llm_sends_nothing(llm_server, reviews, cli, monkeypatch):
    followed = []
    monkeypatch.setattr(labelling, "require_free", lambda *_: None)
    monkeypatch.setattr(labelling, "serve_page", lambda _, widths, *rest: followed.append(widths))
    *_, to_draw, to_label, _ = cli(*QUANTIFY)[2].splitlines()
    cli(*shlex.split(to_draw)[1:])

    cli(*shlex.split(to_label)[1:])
    _, _, err = cli("label", "to_label.xlsx")
    cli("label", "to_label.xlsx", "--file", "reviews.csv")
    assert list(map(bool, followed)) == [True, False, False]
    assert "give --model llm:tiny and --file" in err


def test_instructions_are_refused_where_nothing_would_read_them(reviews, cli):
    code, _, err = cli("quantify", "reviews.csv", "--predicted", "text", "--instructions", "x.txt")
    assert code == 1
    assert "--instructions is for --model llm:NAME" in err


def cached_answers(path):
    with closing(sqlite3.connect(path, timeout=30)) as database:
        return database.execute("SELECT count(*) FROM scores").fetchone()[0]


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "asked_twice"), [(signal.SIGKILL, 4), (signal.SIGINT, 0)])
def test_a_stopped_run_loses_only_answers_that_never_arrived(
    llm_server, reviews, cli, score_cache, stop, asked_twice
):
    held, released = threading.Semaphore(0), threading.Event()

    def answer(call):
        if int(call.text.split()[1]) >= 20:
            held.release()
            released.wait(60)
        return by_words(call)

    llm_server.answer = answer
    command = [Path(sys.executable).with_name("sentiquant"), *QUANTIFY, "--concurrency", "4"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        assert all(held.acquire(timeout=60) for _ in range(4))
        assert cached_answers(score_cache) == 20
        run.send_signal(stop)
        any("Waiting for the answers" in line for line in run.stderr)
        time.sleep(0.2)
        released.set()
        assert "Traceback" not in run.stderr.read()
    assert run.returncode != 0

    assert cli(*QUANTIFY)[0] == 0
    assert len(llm_server.calls) == 60 + asked_twice

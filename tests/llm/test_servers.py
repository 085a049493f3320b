"""Servers that refuse settings, are busy, or fail."""

import threading
from itertools import count

import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.scorers.llm import server
from tests.llm_server import KEY, Failure, StandIn, by_words, completion

PREDICT = ["predict", "reviews.csv", "--model", "llm:tiny"]
COUNTS = {"positive": 30, "negative": 20, "neutral": 10}
OPTIONAL = {"response_format", "logprobs", "temperature"}


def predict(frame, **options):
    return sentiquant.load("llm:tiny", **options).predict(frame)


@pytest.mark.parametrize("status", [400, 422, 500])
@pytest.mark.parametrize(
    "refused", [{"response_format"}, {"logprobs"}, {"logprobs", "temperature"}, OPTIONAL]
)
def test_only_the_settings_that_a_server_refuses_are_dropped(llm_server, reviews, refused, status):
    llm_server.answer = lambda call: Failure(status) if refused & set(call.body) else by_words(call)
    found = predict(reviews[:6])

    assert found["prediction"].tolist() == ["positive"] * 3 + ["negative"] * 2 + ["neutral"]
    assert found["p_positive"][0] == pytest.approx(1 if "logprobs" in refused else 0.8)
    assert OPTIONAL & set(llm_server.calls[-1].body) == OPTIONAL - refused


def test_a_model_that_reasons_gets_room_for_it(llm_server, reviews):
    cut_off = completion("<think>Well", finish_reason="length")
    llm_server.answer = lambda call: cut_off if call.body["max_tokens"] < 1000 else by_words(call)

    assert predict(reviews)["prediction"].value_counts().to_dict() == COUNTS
    assert len(llm_server.calls) == 61


@pytest.mark.parametrize("status", [400, 403, 413, 500])
def test_a_rejected_text_changes_nothing_for_the_others(llm_server, reviews, score_cache, status):
    first = reviews["text"][0]
    llm_server.answer = lambda call: (
        Failure(status) if call.text == first and "logprobs" in call.body else by_words(call)
    )
    found = predict(reviews[:3])
    assert found["status"].tolist() == ["refused", "ok", "ok"]
    assert found["p_positive"][1:].tolist() == pytest.approx([0.8, 0.8])

    llm_server.answer, llm_server.calls = by_words, []
    assert set(predict(reviews[:3])["status"]) == {"ok"}
    assert llm_server.texts == [first]


@pytest.mark.parametrize("failure", [Failure(429), Failure(500), Failure(503), None])
def test_a_run_outlasts_a_rate_limit_or_an_outage(llm_server, reviews, failure):
    calls, length = count(), 20 if failure else 3  # the client pauses after a dropped connection
    llm_server.answer = lambda call: failure if 1 <= next(calls) <= length else by_words(call)
    found = predict(reviews[:3], concurrency=1)
    assert found["p_positive"].tolist() == pytest.approx([0.8] * 3)


def test_requests_run_side_by_side_up_to_the_limit(llm_server, reviews):
    together, running, most = threading.Barrier(10, timeout=30), set(), []

    def answer(call):
        running.add(call.text)
        if len(llm_server.calls) > 1:  # the first goes alone
            together.wait()
        most.append(len(running))
        running.remove(call.text)
        return by_words(call)

    llm_server.answer = answer
    assert set(predict(reviews[:31], concurrency=10)["status"]) == {"ok"}
    assert max(most) == 10


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Failure(401, f"Incorrect key: {KEY[:12]}***"), "Set OPENAI_API_KEY to a key for that"),
        (Failure(404, f"No such model for\x1b {KEY}"), "(No such model for ***). Check that name"),
        (Failure(402), "no credit left"),
    ],
)
def test_a_wrong_key_or_model_takes_one_request(llm_server, reviews, cli, failure, advice):
    llm_server.answer = lambda call: failure
    code, out, err = cli(*PREDICT)

    assert (code, out, len(llm_server.calls)) == (1, "", 1)
    assert advice in err
    assert KEY[:12] not in err


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Failure(400, "Your balance is too low."), "(Your balance is too low)"),
        (Failure(429, code="insufficient_quota"), "no credit left"),
        ({"page": "Welcome"}, "no chat completion"),
        (Failure(503, "Down"), "Run the command again when it is back."),
    ],
)
def test_a_lasting_failure_stops_the_run_and_keeps_its_answers(
    llm_server, reviews, cli, score_cache, monkeypatch, failure, advice
):
    monkeypatch.setattr(server, "_LONGEST_OUTAGE", 0.05)
    calls = count()
    llm_server.answer = lambda call: by_words(call) if next(calls) < 25 else failure
    code, out, err = cli(*PREDICT, "--concurrency", 4)
    assert (code, out) == (1, "")
    assert advice in err
    assert "in 25 requests" in err

    llm_server.answer, llm_server.calls = by_words, []
    assert cli(*PREDICT, "-o", "answers.csv")[0] == 0
    assert len(llm_server.calls) == 35
    assert pd.read_csv("answers.csv")["prediction"].value_counts().to_dict() == COUNTS


def test_a_model_that_never_answers_validly_is_given_up(llm_server):
    llm_server.answer = lambda call: "Once upon a time"
    with pytest.raises(ValueError, match=r"None of the first 200 .* 'Once upon a time'"):
        predict(pd.DataFrame({"text": [f"Day {n}" for n in range(1000)]}), concurrency=2)
    assert len(llm_server.calls) < 250


def test_a_redirect_takes_no_text_elsewhere(llm_server, reviews, cli):
    with StandIn() as other:
        moved = (("Location", f"{other.url}/chat/completions"),)
        llm_server.answer = lambda call: Failure(307, headers=moved)
        code, _, err = cli(*PREDICT)
    assert (code, other.calls) == (1, [])
    assert "redirects to another address" in err


def test_an_office_proxy_gets_no_text_for_a_server_on_this_machine(
    llm_server, reviews, cli, monkeypatch
):
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
        code, _, _ = cli(*PREDICT)
    assert (code, proxy.calls) == (0, []) and llm_server.calls


def test_a_server_that_is_not_running_is_named_without_its_login(reviews, cli, monkeypatch):
    with StandIn() as stopped:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:hunter2@{stopped.host}/v1")
    code, _, err = cli(*PREDICT)
    assert code == 1
    assert f"The server at {stopped.host} can't be reached" in err
    assert "hunter2" not in err


def test_a_local_server_needs_no_key(llm_server, reviews, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert predict(reviews[:1])["status"].tolist() == ["ok"]


@pytest.mark.parametrize(
    ("variables", "options", "advice"),
    [
        ({"OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""}, [], "Set OPENAI_API_KEY to your key"),
        ({"OPENAI_BASE_URL": "localhost:11434"}, [], "must be an address such as"),
        ({"OPENAI_API_KEY": "“sk-abc”"}, [], "Copy the key again"),
        ({}, ["--instructions", "absent.txt"], "absent.txt: there is no such file"),
        ({}, ["--concurrency", "0"], "--concurrency is a whole number from 1 up"),
    ],
)
def test_mistakes_are_told_before_any_request(
    llm_server, reviews, cli, monkeypatch, variables, options, advice
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    code, _, err = cli(*PREDICT, *options)
    assert (code, llm_server.calls) == (1, [])
    assert advice in err
    assert "Sending" not in err

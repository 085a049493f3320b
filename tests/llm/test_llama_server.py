"""A real `llama-server`. Its tiny model proves the protocol, and says nothing of accuracy."""

import json
import math
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import Request, urlopen

import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.scorers.llm.dialogue import message
from sentiquant.analysis.scorers.llm.questions import LabelQuestion
from sentiquant.scales import OrderedScale

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not installed"),
    pytest.mark.filterwarnings("ignore:These .* are uncorrected"),
]

KEY = "a-local-key"
TEXTS = pd.DataFrame({"text": ["I love it, superb!", "Awful. It broke at once.", "Sehr gut 😀"]})


def running(folder):
    from tests.llm.gguf_file import write_gguf

    write_gguf(folder / "tiny.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size 512 --parallel 1"
    command = ["llama-server", "--model", folder / "tiny.gguf", "--api-key", KEY, *options.split()]
    with (folder / "log").open("w") as log:
        return subprocess.Popen(command, stdout=log, stderr=log), f"http://127.0.0.1:{port}"


def wait_until_ready(process, address):
    while process.poll() is None:
        with suppress(OSError), urlopen(f"{address}/health"):
            return
        time.sleep(0.2)
    pytest.fail("llama-server stopped as it started")


def raw_probability(token, content, address):
    """That of `token` in place of the label, as the server itself gives it."""
    question = LabelQuestion(OrderedScale(["negative", "neutral", "positive"]))
    body = {
        "messages": [
            {"role": "system", "content": question.prompt},
            {"role": "user", "content": message(content)},
        ],
        "response_format": {"type": "json_schema", "json_schema": {"schema": question.schema}},
        "temperature": 0,
        "logprobs": True,
        "top_logprobs": 50,
    }
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    with urlopen(
        Request(f"{address}/v1/chat/completions", json.dumps(body).encode(), headers)
    ) as r:
        places = json.load(r)["choices"][0]["logprobs"]["content"]
    (place,) = [each for each in places if each["token"] in question.scale.labels]
    return next(
        math.exp(each["logprob"]) for each in place["top_logprobs"] if each["token"] == token
    )


def test_a_real_server_gives_labels_probabilities_themes_and_errors(tmp_path, monkeypatch):
    process, address = running(tmp_path)
    try:
        wait_until_ready(process, address)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        with pytest.raises(ValueError, match="doesn't accept the key"):
            sentiquant.load("llm:tiny").predict(TEXTS)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)

        too_long = pd.DataFrame({"text": ["1 2 3 " * 400]})
        found = sentiquant.load("llm:tiny").predict(pd.concat([too_long, TEXTS], ignore_index=True))
        assert found["status"].tolist() == ["refused", "ok", "ok", "ok"]
        positive, negative = (
            raw_probability(label, TEXTS["text"][1], address) for label in ("positive", "negative")
        )
        odds = found["p_positive"][2] / found["p_negative"][2]
        assert odds == pytest.approx(positive / negative, rel=0.2)

        scores = sentiquant.load("llm:tiny", scale="0..100").predict(TEXTS[:1])
        assert scores["status"].tolist() == ["ok"]
        rows = sentiquant.load("llm:tiny").with_themes(TEXTS[:2], ["Quality"])
        assert set(rows["theme"]) <= {"Quality", "other"}
    finally:
        process.kill()
        process.wait()

"""`llm:` against a stand-in server that takes 200 ms a request, beside a plain loop."""

import os
from pathlib import Path
from unittest.mock import patch

import openai
import pandas as pd

import sentiquant
from benchmarks import corpora
from benchmarks.speed.timing import ratio, seconds
from tests.llm_server import KEY, StandIn

ROWS, SECONDS_A_REQUEST = 500, 0.2


def measure(scratch: Path) -> dict:
    tweets = pd.read_csv(corpora.fetch("airline-tweets.csv", scratch), dtype=str)
    texts = tweets[["text"]].drop_duplicates().sample(ROWS, random_state=0)
    with StandIn(SECONDS_A_REQUEST) as server:
        variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY}
        with patch.dict(os.environ, variables, SENTIQUANT_CACHE=str(scratch / "llm-cache")):
            ours = seconds(lambda: sentiquant.load("llm:stand-in").predict(texts, non_answers=[]))
            requests = [call.body for call in server.calls]
            assert len(requests) == ROWS
            completions = openai.OpenAI().chat.completions
            loop = seconds(lambda: [completions.create(**request) for request in requests])
    return {"llm": ratio(ours, loop) | {"rows": ROWS}}

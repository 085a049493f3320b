import io

import numpy as np
import pandas as pd
import pytest

import sentiquant

WORDS = ["bad", "ok", "good"]


def posts(count, first=0, seed=0):
    """In the order of their arrival. The column `llm` is right on about seven rows in ten."""
    rng, numbers = np.random.default_rng([seed, first, 99]), np.arange(first, first + count)
    truth = rng.choice(WORDS, count, p=[0.5, 0.3, 0.2])
    columns = {
        "id": numbers,
        "text": [f"post {seed} {number}" for number in numbers],
        "shop": rng.choice(["North", "South", "East"], count, p=[0.7, 0.2, 0.1]),
        "llm": np.where(rng.random(count) < 0.55, truth, rng.choice(WORDS, count)),
        "truth": truth,
    }
    return pd.DataFrame(columns)


def joined(*parts):
    return pd.concat(parts, ignore_index=True)


def filled(sheet):
    return sheet.assign(label=sheet["truth"])


def widths(shares):
    return shares["high"] - shares["low"]


def notes(shares):
    return " ".join(shares.attrs["notes"])


@pytest.fixture
def model():
    return sentiquant.load(predicted="llm", scale=WORDS)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """In an empty folder. Returns the table that the command printed, and its messages."""
    monkeypatch.chdir(tmp_path)

    def run(line, fails=False):
        code, out, said = cli(*line.replace("LLM", "--predicted llm --scale bad,ok,good").split())
        assert code == fails, said
        return pd.read_csv(io.StringIO(out)) if out else None, said

    return run

import pandas as pd
import pytest

from sentiquant.analysis.scorers.llm import server


@pytest.fixture(autouse=True)
def outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(server, "_FIRST_PAUSE", 0.001)


@pytest.fixture
def reviews():
    """Sixty different texts, also in reviews.csv: half good, a third bad, and a sixth neither."""
    words = ["good", "good", "good", "bad", "bad", "plain"] * 10
    frame = pd.DataFrame({"text": [f"Order {n} was {word}" for n, word in enumerate(words)]})
    frame.to_csv("reviews.csv", index=False)
    return frame

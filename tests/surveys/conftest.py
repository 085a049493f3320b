import numpy as np
import pandas as pd
import pytest

import sentiquant


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stars():
    return sentiquant.load(label="stars", scale=[1, 2, 3, 4, 5])


@pytest.fixture
def survey():
    """600 synthetic rows from 150 people, who each lean one way. Happier ones weigh more."""
    rng = np.random.default_rng(0)
    person = rng.integers(150, size=600)
    stars = (rng.normal(3, 1, 150)[person] + rng.normal(0, 0.7, 600)).round().clip(1, 5).astype(int)
    return pd.DataFrame(
        {
            "text": [f"this is the synthetic answer number {row}" for row in range(600)],
            "stars": stars,
            "llm": np.where(rng.random(600) < 0.7, stars, rng.integers(1, 6, 600)),
            "shop": rng.choice(["A", "B", "C"], 600),
            "on": rng.choice(["2025-01-15", "2025-02-15"], 600),
            "person": person,
            "weight": (stars * rng.lognormal(0, 0.4, 600)).round(3),
        }
    )

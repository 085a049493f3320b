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
def two_shops():
    """Shop A has 1, 1, 2, 3 and 5 stars, and B has 3, 4, 4, 5 and 5; each 40 times."""
    return pd.DataFrame({"shop": list("AAAAABBBBB"), "stars": [1, 1, 2, 3, 5, 3, 4, 4, 5, 5]}).loc[
        list(range(10)) * 40
    ]

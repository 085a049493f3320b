import pytest


@pytest.fixture(autouse=True)
def outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

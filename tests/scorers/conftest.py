import pytest

from tests.encoders import save_classifier
from tests.workspaces import reviews


@pytest.fixture(autouse=True)
def outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def stars(tmp_path_factory):
    """A classifier of five stars, whose outputs are in no order."""
    labels = ["4 stars", "1 star", "5 stars", "3 stars", "2 stars"]
    folder = tmp_path_factory.mktemp("stars")
    return "hf:" + save_classifier(folder, reviews(200)["Review"], labels=labels)

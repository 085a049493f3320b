import pytest

from tests import workspaces


def train_three_versions(root):
    """Version 1, the champion, is underfitted. Versions 2 and 3 are far better, and alike."""
    workspaces.make(root)
    workspaces.change(root, "tasks.shop.decode_for_metric", False)  # which would mend version 1
    for settings in ({"C": 0.06}, {"C": 1.0}, {"C": 1.01}):
        with workspaces.editing(root) as params:
            params["experiments"]["shop-svm"] = {
                "task": "shop",
                "model": "svm",
                "settings": settings,
            }
        workspaces.run_stages(root)


@pytest.fixture(scope="session")
def three_versions(built_once):
    return built_once("three-versions", train_three_versions)


@pytest.fixture
def shop(three_versions, tmp_path, monkeypatch):
    root = workspaces.copy(three_versions, tmp_path / "shop")
    monkeypatch.chdir(root)
    return root

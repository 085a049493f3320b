import pytest

from tests import workspaces


@pytest.fixture(scope="session")
def three_versions(tmp_path_factory):
    """Version 1, the champion, is underfitted. Versions 2 and 3 are far better, and alike."""
    root = workspaces.make(tmp_path_factory.mktemp("versions") / "shop")
    workspaces.change(root, "tasks.shop.decode_for_metric", False)  # which would mend version 1
    for settings in ({"C": 0.06}, {"C": 1.0}, {"C": 1.01}):
        with workspaces.editing(root) as params:
            params["experiments"]["shop-svm"] = {
                "task": "shop",
                "model": "svm",
                "settings": settings,
            }
        workspaces.run_stages(root)
    return root


@pytest.fixture
def shop(three_versions, tmp_path, monkeypatch):
    root = workspaces.copy(three_versions, tmp_path / "shop")
    monkeypatch.chdir(root)
    return root

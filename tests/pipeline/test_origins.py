"""What a run says of the libraries and the pretrained models behind it."""

import platform

import pytest
import sklearn
from huggingface_hub import constants

from sentiquant import InputError
from sentiquant.text.encoders import hub, origin
from tests import workspaces
from tests.encoders import save_encoder
from tests.workspaces import change, reviews, run_stages, state

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def move_main(tmp_path, monkeypatch):
    """Two commits of `acme/tiny`, as the Hub's client keeps them once downloaded."""
    repository = tmp_path / "hub" / "models--acme--tiny"
    for commit, width in ((OLD, 8), (NEW, 16)):
        save_encoder(repository / "snapshots" / commit, reviews(240)["Review"], width=width)
    (repository / "refs").mkdir()
    (repository / "refs" / "v1").write_text(OLD)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def move(commit):
        (repository / "refs" / "main").write_text(commit)
        origin.commit_of.cache_clear()  # as in a new process

    move(NEW)
    return move


def tags(root, name):
    return (
        workspaces.client(root).search_runs(["1"], f"attributes.run_name = '{name}'")[0].data.tags
    )


@pytest.mark.parametrize(
    ("name", "commit", "width"),
    [("acme/tiny", NEW, 16), (f"acme/tiny@{OLD}", OLD, 8), ("acme/tiny@v1", OLD, 8)],
)
def test_a_name_can_be_pinned(move_main, name, commit, width):
    assert origin.Origin.of(name).pinned == f"acme/tiny@{commit}"
    assert hub.load_model(name).module.config.hidden_size == width


def test_a_folder_is_no_hub_model_and_an_unknown_pin_is_explained(move_main, tmp_path):
    folder = save_encoder(tmp_path / "bert@2", ["some words"])
    assert origin.Origin.of(folder).pinned is None
    assert hub.load_tokenizer(folder).most_tokens == 32
    with pytest.raises(InputError, match="'acme/tiny@v2' could not be loaded"):
        hub.load_model("acme/tiny@v2")


def test_runs_name_their_libraries_and_commits(move_main, tmp_path):
    root = workspaces.make(tmp_path / "shop")
    derived = {"source": "encoder", "name": "acme/tiny@v1", "size": 4}
    change(root, "tasks.shop.vectors", {"derived": derived})
    frozen = {"model": "embedding", "settings": {"encoder": "acme/tiny"}}
    experiments = {
        "frozen": frozen | {"trials": 1, "search": {"C": [1]}},
        "lstm": {"model": "slstm", "vectors": "derived", "settings": {"epochs": 1}},
        "both": {"model": "ensemble", "members": ["frozen", "lstm"]},
    }
    change(
        root, "experiments", {key: {"task": "shop", **each} for key, each in experiments.items()}
    )
    run_stages(root)

    for name in ("baseline", "frozen", "frozen trial 0", "both"):
        assert tags(root, name)["version.scikit-learn"] == sklearn.__version__
        assert tags(root, name)["version.python"] == platform.python_version()
    assert "hub_models" not in tags(root, "baseline")
    assert tags(root, "frozen")["hub_models"] == f"acme/tiny@{NEW}"
    assert tags(root, "frozen trial 0")["hub_models"] == f"acme/tiny@{NEW}"
    assert tags(root, "lstm")["hub_models"] == f"acme/tiny@{OLD}"
    assert tags(root, "both")["hub_models"] == f"acme/tiny@{OLD}, acme/tiny@{NEW}"
    assert "`acme/tiny@" in workspaces.client(root).get_model_version("shop", "1").description

    move_main(OLD)
    run_stages(root, last="train")
    assert len(state(root, "shop")["trials"]) == 2, "trials on other weights must not be mixed"

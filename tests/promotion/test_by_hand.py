"""The champion after someone has copied, crowned or deleted a version in the MLflow UI."""

import json
import re
import shlex

import pytest

from tests import workspaces
from tests.promotion.test_promotion import FORCE, champion, history, republish


@pytest.fixture
def store(shop, cli):
    cli("models")  # which corrects the paths in this copy of the store
    workspaces.reviews(5).to_csv(shop / "new.csv", index=False)
    return workspaces.client(shop)


def crown_a_copy(store, number):
    """The UI's "Promote model" button, and then its alias editor."""
    copy = store.copy_model_version(f"models:/shop/{number}", "shop")
    store.set_registered_model_alias("shop", "champion", copy.version)


def rollbacks(cli, shop, count):
    return [(cli("rollback", "shop")[0], champion(shop)) for _ in range(count)]


def commands_in(message):
    return [shlex.split(each) for each in re.findall(r"`sentiquant (.*?)`", message)]


@pytest.mark.parametrize("tag_of_the_first_release", [False, True])
def test_a_move_to_a_copy_is_recorded_once_and_can_be_undone(
    cli, shop, store, tag_of_the_first_release
):
    cli("promote", "shop", "--version", 2, *FORCE)
    if tag_of_the_first_release:
        model = json.loads(cli("models", "--json")[1])["shop"][1]["model"]
        store.set_registered_model_tag("shop", "sentiquant.champion", model)
        assert len(history(cli)) == 2
    crown_a_copy(store, 2)
    assert "version 4 is the same model as version 2" in cli("predict", "new.csv")[2]
    republish(shop)
    assert history(cli) == [("first", 1), ("forced", 2), ("moved by hand", 4)]
    cli("promote", "shop", *FORCE)
    assert rollbacks(cli, shop, 4) == [(0, 4), (0, 2), (0, 1), (1, 1)]
    assert json.loads((shop / "promotions.json").read_text())["format"] == 1


def test_a_move_to_a_copy_is_recorded_though_the_original_is_gone(cli, store):
    crown_a_copy(store, 1)
    store.delete_model_version("shop", "1")
    assert history(cli) == [("first", 1), ("moved by hand", 4)]


def test_a_champion_on_another_scale_is_not_used_without_a_word(cli, shop, store):
    three, four = "1 < 2 < 3", "1 < 2 < 3 < 4"
    assert "scale" not in cli("predict", "new.csv")[2]
    workspaces.change(shop, "tasks.shop.scale", [1, 2, 3, 4])
    workspaces.run_stages(shop)
    assert f"scale {three}, but params.yaml has {four}." in cli("predict", "new.csv")[2]

    store.set_registered_model_alias("shop", "champion", "4")
    change = f"version 4 answers on the scale {four}, but version 1 answered on {three},"
    assert change in cli("quantify", "new.csv")[2]
    assert change in cli("history", "shop")[1]

    workspaces.change(shop, "tasks.shop.scale", [1, 2, 3])
    code, _, said = cli("predict", "new.csv")
    assert code == 0 and f"scale {four}, but params.yaml has {three}." in said
    assert cli(*commands_in(said)[0])[0] == 0
    assert "scale" not in cli("predict", "new.csv")[2]


@pytest.mark.parametrize(("deleted", "restored"), [([3], 2), ([2], 1), ([3, 2], 1)])
def test_rollback_skips_deleted_champions_and_says_so(cli, shop, store, deleted, restored):
    for number in (2, 3):
        cli("promote", "shop", "--version", number, *FORCE)
    for number in deleted:
        store.delete_model_version("shop", str(number))
    code, _, said = cli("rollback", "shop")
    assert (code, champion(shop)) == (0, restored)
    assert list(map(int, re.findall(r"Skipped version (\d)", said))) == deleted
    assert ("version 3 was deleted" in cli("history", "shop")[1]) == (3 in deleted)
    assert rollbacks(cli, shop, 2)[-1] == (1, 1)


@pytest.mark.parametrize("command", [["rollback", "shop"], ["predict", "new.csv"]])
def test_another_champion_can_be_chosen_as_advised(cli, shop, store, command):
    for number in ("1", "3"):  # the only champion so far, and the challenger
        store.delete_model_version("shop", number)
    code, _, said = cli(*command)
    assert code == 1
    assert (cli(*commands_in(said)[-1])[0], champion(shop)) == (0, 2)


def test_a_deleted_champion_can_be_brought_back_as_advised(cli, shop, store):
    cli("promote", "shop", *FORCE)
    for number in "123":
        store.delete_model_version("shop", number)
    said = cli("rollback", "shop")[2]
    assert "version 3 (svm" in said and "`dvc repro` and `sentiquant rollback shop`" in said
    republish(shop)
    assert [cli(*command)[0] for command in commands_in(said)] == [0]
    assert champion(shop) == 4


def test_the_description_links_to_the_champion_however_it_changes(cli, store):
    def linked():
        description = store.get_experiment_by_name("shop").tags["mlflow.note.content"]
        return re.findall(r"\(#/models/shop/versions/(\d+)", description)

    assert linked() == ["1"]
    cli("promote", "shop", *FORCE)
    assert linked() == ["3"]
    store.delete_model_version("shop", "3")
    cli("models")
    assert linked() == []
    cli("rollback", "shop")
    assert linked() == ["1"]
    store.set_registered_model_alias("shop", "champion", "2")
    cli("predict", "new.csv")
    assert linked() == ["2"]

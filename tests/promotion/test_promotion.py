import json
import shutil
import subprocess

import mlflow
import pandas as pd
import pytest

from sentiquant.pipeline.promotion import champions
from sentiquant.pipeline.stages import publish
from sentiquant.pipeline.workspace.folder import Workspace
from tests import workspaces
from tests.workspaces import editing, reviews, run_stages

FORCE = ["--force", "--reason", "a trial"]


def champion(root):
    return workspaces.client(root).get_registered_model("shop").aliases.get("champion")


def history(cli):
    return [(e["action"], e["version"]) for e in json.loads(cli("history", "shop", "--json")[1])]


def republish(root):
    publish.run(Workspace(root))


def test_repro_never_replaces_a_champion(cli, shop):
    versions = json.loads(cli("models", "--json")[1])["shop"]
    assert [version["aliases"] for version in versions] == [["champion"], [], ["challenger"]]
    assert (
        versions[0]["commit"] == workspaces.shell(shop, "git", "rev-parse", "HEAD").stdout.strip()
    )
    assert versions[2]["scores"]["cv"] < versions[0]["scores"]["cv"]


def test_a_better_version_is_promoted_and_an_equal_or_worse_one_refused(cli, shop):
    listed = json.loads(cli("models", "--json")[1])["shop"]
    code, out, _ = cli("promote", "shop", "--version", 2)
    assert (code, champion(shop)) == (0, 2)
    assert all(f"{listed[n]['scores']['cv']:.4f}  shop/{n + 1}" in out for n in (0, 1))
    assert "resampling 12 groups" in out and "flatter" in out
    assert [cli("promote", "shop", "--version", n)[0] for n in (3, 1, 2)] == [1, 1, 0]
    assert champion(shop) == 2
    assert history(cli) == [("first", 1), ("promoted", 2), ("refused", 3), ("refused", 1)]
    assert "on 240 rows of held-out predictions" in cli("history", "shop")[1]


def test_fresh_labels_leave_out_training_and_test_rows(cli, shop):
    test, fresh = reviews(30, seed=5), reviews(150, seed=6, groups=4)
    test.to_json(shop / "data" / "test.jsonl", orient="records", lines=True)
    with editing(shop) as params:
        params["tasks"]["shop"]["data"]["test"] = ["data/test.jsonl"]
    run_stages(shop)
    pd.concat([reviews(50), test, fresh]).to_csv(shop / "fresh.csv", index=False)
    code, out, _ = cli("promote", "shop", "--on", "fresh.csv")
    assert (code, champion(shop)) == (0, 3)
    for part in [
        "on 150 rows",
        "50 rows that a model trained on",
        "30 rows of the test",
        "resampling rows",
    ]:
        assert part in out
    assert (
        "no fresh labelled rows"
        in cli("promote", "shop", "--version", 1, "--on", "data/test.jsonl")[2]
    )


def test_grown_data_gives_the_champion_no_unfair_rows(cli, shop):
    known_group = reviews(25, seed=7).assign(Product="product 0-0")
    pd.concat([known_group, reviews(40, seed=8, groups=2)]).to_csv(shop / "new.csv", index=False)
    cli("add", "new.csv")
    run_stages(shop)
    out = cli("promote", "shop")[1]
    assert "on 280 rows" in out and "Left out 25 rows" in out and "14 groups" in out


def test_versions_validated_on_other_folds_need_fresh_labels(cli, shop):
    with editing(shop) as params:
        params["tasks"]["shop"]["folds"]["by"] = "text"
    run_stages(shop)
    assert "different folds" in cli("promote", "shop")[2]
    assert champion(shop) == 1


def test_force_needs_a_reason_and_passes_no_broken_model_or_other_scale(cli, shop):
    assert "go together" in cli("promote", "shop", "--force")[2]
    with editing(shop) as params:
        params["tasks"]["shop"]["scale"] = [1, 2, 3, 4]
    run_stages(shop)
    assert "is not the champion's" in cli("promote", "shop", *FORCE)[1]
    for weights in shop.glob("mlruns/**/arrays.safetensors"):
        weights.write_bytes(weights.read_bytes()[:-1])
    code, out, _ = cli("promote", "shop", "--version", 2, *FORCE)
    assert (code, champion(shop)) == (1, 1)
    assert "shop/2 (svm) is not a saved model, or is damaged" in out


def test_rollback_goes_back_one_champion_at_a_time(cli, shop):
    for number in (3, 2):
        cli("promote", "shop", "--version", number, *FORCE)
    steps = [(cli("rollback", "shop")[0], champion(shop)) for _ in range(3)]
    assert steps == [(0, 3), (0, 1), (1, 1)]
    cli("promote", "shop", "--version", 2, *FORCE)
    assert (cli("rollback", "shop")[0], champion(shop)) == (0, 1)
    assert 'reason: "a trial"' in cli("history", "shop")[1]


def test_an_alias_moved_or_removed_by_hand_is_respected(cli, shop):
    client = workspaces.client(shop)
    republish(shop)
    client.set_registered_model_alias("shop", "champion", "2")
    republish(shop)
    assert champion(shop) == 2
    client.delete_registered_model_alias("shop", "champion")
    republish(shop)
    assert champion(shop) is None
    assert history(cli) == [("first", 1), ("moved by hand", 2), ("moved by hand", None)]
    assert [(cli("rollback", "shop")[0], champion(shop)) for _ in range(2)] == [(0, 2), (0, 1)]


@pytest.mark.parametrize(
    ("commands", "crowned"),
    [
        ([["promote", "shop"]], 1),
        ([["promote", "shop"], ["rollback", "shop"]], None),
        ([["promote", "shop", "--version", 2], ["promote", "shop"]], None),
    ],
)
def test_a_rebuilt_registry_crowns_only_the_recorded_champion(cli, shop, capsys, commands, crowned):
    for command in commands:
        cli(*command)
    rebuilt = shop.with_name("rebuilt")
    shutil.copytree(shop, rebuilt, ignore=shutil.ignore_patterns("mlflow.db*", "mlruns"))
    republish(rebuilt)
    assert champion(rebuilt) == crowned
    assert ("is not in this registry" in capsys.readouterr().err) == (not crowned)
    assert (rebuilt / "promotions.json").read_text() == (shop / "promotions.json").read_text()


def test_an_older_record_from_git_does_not_move_the_champion(cli, shop, capsys):
    older = (shop / "promotions.json").read_text()
    cli("promote", "shop")
    (shop / "promotions.json").write_text(older)
    republish(shop)
    assert champion(shop) == 3
    assert "names another champion" in capsys.readouterr().err


@pytest.mark.parametrize(("failure", "expected"), [(KeyboardInterrupt, 3), (OSError, 1)])
def test_a_promotion_cut_off_before_its_record_is_finished_or_undone(
    cli, shop, monkeypatch, failure, expected
):
    def fail(*arguments):
        raise failure

    with monkeypatch.context() as patch:
        patch.setattr(champions, "append_event", fail)
        assert cli("promote", "shop")[0] != 0
    assert history(cli) == [("first", 1), ("promoted", 3)][: 1 + (expected == 3)]
    assert champion(shop) == expected


@pytest.mark.slow
def test_promotions_at_once_leave_one_champion_and_a_whole_history(cli, shop):
    commands = [["promote", "shop", "--version", str(n), *FORCE] for n in (2, 3)] + [
        ["stage", "publish"]
    ]
    running = [subprocess.Popen(["sentiquant", *command]) for command in commands]
    assert [process.wait() for process in running] == [0, 0, 0]
    first, second, third = json.loads(cli("history", "shop", "--json")[1])
    assert (second["previous"], third["previous"]) == (first["model"], second["model"])
    assert {second["version"], third["version"]} == {2, 3}
    assert champion(shop) == third["version"]


def test_two_versions_in_one_process_give_their_own_answers(cli, shop):
    import sentiquant

    table = reviews(30, seed=9)
    expected = [sentiquant.load(f"shop/{n}").predict(table)["p_1"].tolist() for n in (1, 2)]
    folders = [workspaces.client(shop).get_model_version_download_uri("shop", n) for n in "12"]
    loaded = [mlflow.pyfunc.load_model(folder) for folder in folders]
    frame = pd.DataFrame({"text": table["Review"]})
    assert [model.predict(frame)["p_1"].tolist() for model in loaded] == expected
    assert expected[0] != expected[1]
    assert all(folder.startswith(str(shop)) for folder in folders)
    assert not [path for path in shop.glob("mlruns/**/*") if path.suffix in (".pkl", ".pickle")]


def test_an_export_loads_without_the_workspace(cli, shop, tmp_path, monkeypatch):
    reviews(5).to_csv(tmp_path / "in.csv", index=False)
    expected = cli("predict", tmp_path / "in.csv")[1]
    assert [cli("export", "shop", tmp_path / "out")[0] for _ in range(2)] == [0, 1]
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(shop)
    assert cli("predict", "in.csv", "--model", "out")[1] == expected

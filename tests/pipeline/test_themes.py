"""Training on coded themes, from `init` to the models that come with the champion."""

import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.analysis.request import Request
from sentiquant.loading import open_model
from sentiquant.pipeline.stages import check
from sentiquant.pipeline.tracking.versions import Versions
from sentiquant.pipeline.workspace.folder import Workspace
from tests import workspaces
from tests.encoders import save_encoder
from tests.workspaces import change, editing, repro, run_stages, shell, without_starting_dvc

pytestmark = pytest.mark.filterwarnings("ignore:.*uncorrected")

SCALE = ["bad", "ok", "good"]
TASKS = ["shop", "shop-theme-mentions", "shop-theme-sentiment"]
_SUBJECTS = {"Food": "soup pizza", "Service": "waiter staff", "Price": "bill cost"}
_WORDS = {"bad": "awful dreadful", "ok": "passable average", "good": "lovely superb"}


def coded(count, seed=0):
    """Synthetic texts with a sentence on each of one or two themes, whose names they never use."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        labels = {theme: rng.choice(SCALE) for theme in rng.sample([*_SUBJECTS], rng.randint(1, 2))}
        sentences = [
            f"The {rng.choice(_SUBJECTS[theme].split())} was {rng.choice(_WORDS[label].split())}."
            for theme, label in labels.items()
        ]
        text = f"{' '.join(sentences)} Visit {seed}{number:03}"
        cells = {f"theme: {theme}": labels.get(theme, "") for theme in _SUBJECTS}
        rows.append({"Review": text, "label": next(iter(labels.values())), **cells})
    return pd.DataFrame(rows)


def pairs(*texts):
    return pd.DataFrame(
        [(t, theme) for t in texts for theme in _SUBJECTS], columns=["text", "aspect"]
    )


def stored(root, name):
    return pd.read_json(Path(root, "data", f"{name}.jsonl"), lines=True, dtype=False)


def make(root, table, **options):
    """`init`, with two trials for the first experiment of each task."""
    lines = sentiquant.init(
        root, table, **{"text": "Review", "label": "label", "scale": SCALE} | options
    )
    with editing(root) as params:
        params["experiments"].pop(f"{root.name}-bbtor", None)
        for experiment in params["experiments"].values():
            if "trials" in experiment:
                experiment["trials"] = 2
    return lines


@pytest.fixture
def init(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options, scale="bad,ok,good"):
        table.to_csv("in.csv", index=False)
        columns = ["--text", "Review", "--label", "label", "--scale", scale]
        with without_starting_dvc():
            return cli("init", "shop", "--data", "in.csv", *columns, *options)

    return run


@pytest.fixture(scope="module")
def trained_themes(built_once):
    def build(root):
        with without_starting_dvc():
            make(root, coded(120))
        run_stages(root)

    return built_once("themes", build)


@pytest.fixture
def shop(trained_themes, tmp_path, monkeypatch):
    monkeypatch.chdir(workspaces.copy(trained_themes, tmp_path / "shop"))
    return tmp_path / "shop"


def test_which_rows_and_cells_count(init):
    by_hand = pd.DataFrame(
        [
            ("both", "ok", "Good", "bad", ""),
            ("unsure of the whole", "can't tell", "", "", "good"),
            ("unsure of a theme", "ok", "Can't tell", "99", ""),
            ("not labelled yet", "", "nonsense", "", ""),
            ("N/A", "ok", "good", "", ""),
        ],
        columns=coded(1).columns,
    )
    code, out, _ = init(pd.concat([by_hand, coded(30)]), "--missing", "99")
    assert code == 0 and "Rows: 32" in out and "how many of 33 rows mention each" in out
    mentions = stored("shop", "theme-mentions-train")
    assert len(mentions) == 33 * 3
    assert (mentions["label"][:9] == "mentioned").tolist() == [1, 1, 0, 0, 0, 1, 1, 0, 0]
    assert stored("shop", "theme-sentiment-train")[:3].to_numpy().tolist() == [
        ["both", "Food", "good"],
        ["both", "Service", "bad"],
        ["unsure of the whole", "Price", "good"],
    ]
    assert "unsure of a theme" not in stored("shop", "theme-sentiment-train")["text"].tolist()


def test_a_sheet_needs_no_options(tmp_path):
    table = coded(40)
    sheet = sentiquant.audit_sheet(table[["Review"]], text="Review", scale=SCALE, total=40)
    sheet = sheet.drop(columns="label").merge(table, on="Review")
    sheet.loc[0, "label"] = "can't tell"
    with without_starting_dvc():
        sentiquant.init(tmp_path / "shop", sheet)
    assert Workspace(tmp_path / "shop").params.registered == TASKS
    assert len(stored(tmp_path / "shop", "theme-mentions-train")) == 40 * 3


def with_cell(table, row, column, cell):
    table.loc[row, column] = cell
    return table


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (with_cell(coded(30), 4, "theme: Food", "x"), "'theme: Food', row 6: the label 'x' is not"),
        (coded(30).assign(**{"Theme: food": ""}), "are the same theme"),
    ],
)
def test_bad_themes_are_refused(init, table, cause):
    code, _, err = init(table)
    assert code and cause in err and not Path("shop").exists()


@pytest.mark.parametrize(
    ("table", "note", "tasks"),
    [
        (coded(30).assign(**{"theme: Parking": ""}), "No row mentions Parking", TASKS),
        (coded(30)[["Review", "label"]].assign(**{"theme: A": ""}), "no labelled row", ["shop"]),
        (coded(30)[["Review", "label"]].assign(**{"theme: A": "ok"}), "every row", ["shop"]),
        (coded(14).iloc[:, :3], "10 different texts with a theme", ["shop"]),
    ],
)
def test_themes_that_cant_be_learnt_get_a_note(init, table, note, tasks):
    code, out, _ = init(table)
    assert code == 0 and note in out
    assert Workspace(Path("shop")).params.registered == tasks


def test_the_fewest_rows_train_on_a_range_with_a_test_file(init, monkeypatch):
    scores = {"bad": "0", "ok": "0.5", "good": "1"}
    table = coded(11).assign(**{"theme: Never": "", "theme: Once": ["good"] + [""] * 10})
    coded(5, seed=1).replace(scores).to_csv("test.csv", index=False)
    assert init(table.replace(scores), "--test", "test.csv", scale="0..1")[0] == 0
    monkeypatch.chdir("shop")
    run_stages(Path.cwd(), last="evaluate")
    for task in TASKS:
        assert '"test"' in next(Path("outputs", task, "metrics", task).glob("sv*")).read_text()


def test_the_best_budget_trains_encoders_for_the_themes(tmp_path, monkeypatch):
    root, table = tmp_path / "shop", coded(40)
    with without_starting_dvc():
        make(root, table, budget="best")
    save_encoder(root / "data" / "bert", table["Review"], width=4, labels=2)
    with editing(root) as params:
        del params["tasks"]["shop"]
        kept = {key: each for key, each in params["experiments"].items() if "-theme-" in key}
        for each in kept.values():
            if "encoder" in each.get("settings", {}):
                each["settings"]["encoder"], each["trials"] = "data/bert", 1
        params["experiments"] = kept
    monkeypatch.chdir(root)
    run_stages(root, last="select")
    ensemble = sentiquant.load(root / "outputs" / TASKS[1] / "selection" / TASKS[1] / "ensemble")
    assert ensemble.predict(pairs("The soup"), aspect="aspect")["p_mentioned"].notna().all()
    assert (root / "outputs" / TASKS[2] / "selection" / TASKS[2] / "encoder").exists()


def test_a_texts_pairs_share_a_fold(trained_themes):
    for task in TASKS[1:]:
        rows = pd.read_parquet(trained_themes / "outputs" / task / "data" / "train.parquet")
        assert rows.groupby("text")["fold"].nunique().max() == 1 < rows["fold"].nunique()


@pytest.mark.parametrize("model", [None, "shop", "shop@challenger", "exported"])
def test_the_theme_models_come_with_the_model(shop, cli, model):
    if model == "exported":
        assert cli("export", "shop", "exported")[0] == 0
    description = open_model(Request(model=model)).description
    names, mentions, sentiment = pickle.loads(pickle.dumps(description.theme_models))
    assert description.predictor.task == "shop" and list(names) == ["Food", "Service", "Price"]

    rows = pairs("The pizza was superb. The waiter was awful.")
    assert (mentions.score(rows).probabilities[:, -1] > 0.5).tolist() == [True, True, False]
    assert sentiment.score(rows[:2]).probabilities.argmax(axis=1).tolist() == [2, 0]
    rows = pairs(coded(1)["Review"][0], "Another text")
    assert mentions.description.has_trained_on(rows).tolist() == [True] * 3 + [False] * 3


def test_broken_theme_models_stop_only_what_uses_them(shop, cli):
    cli("export", "shop", "exported")
    (shop / "exported" / "theme-mentions" / "manifest.json").unlink()
    for structure in shop.glob("mlruns/shop-theme-*/**/structure.json"):
        structure.write_text("damaged")
    for model in (None, "exported"):
        assert len(sentiquant.load(model).predict(coded(3))) == 3
        assert len(sentiquant.load(model).quantify(coded(30))) == 3
        with pytest.raises(sentiquant.InputError, match="theme-mentions"):
            list(open_model(Request(model=model)).description.theme_models.names)


def test_themes_need_both_champions(shop):
    Versions(Workspace(shop)).client.delete_registered_model_alias(TASKS[2], "champion")
    assert open_model(Request()).description.theme_models is None


def test_a_file_adds_only_the_themes_that_it_has_columns_for(shop, cli):
    def add(table):
        table.to_csv("new.csv", index=False)
        code, out, err = cli("add", "new.csv")
        files = ("train", "theme-mentions-train")
        return [len(stored(shop, name)) for name in files], err if code else out

    new = coded(10, seed=1)
    sizes, out = add(with_cell(new.copy(), 1, "theme: Price", "cheap"))
    assert sizes == [120, 360] and "row 3: the label 'cheap'" in out
    sizes, out = add(new[["Review", "label"]])
    assert sizes == [130, 360] and "teaches no themes" in out
    sizes, out = add(new.drop(columns="theme: Price"))
    assert sizes == [130, 380] and "Next: dvc repro" in out
    sizes, out = add(new.assign(**{"theme: Parking": "bad"}))
    assert sizes == [130, 400]
    sizes, out = add(new)
    assert sizes == [130, 400] and "Nothing has changed" in out


def test_the_next_step_for_a_theme_model_is_themes(shop, cli):
    _, out, err = cli("stage", "publish")
    assert (out + err).count("Next: sentiquant themes FILE --model shop\n") == 2


def test_a_theme_task_must_keep_its_scale(shop):
    change(shop, "tasks.shop-theme-sentiment.scale", ["bad", "good"])
    with pytest.raises(sentiquant.InputError, match="its scale must be bad < ok < good"):
        check.run(Workspace(shop))


@pytest.mark.slow
def test_from_init_to_a_promoted_new_theme(tmp_path, preloaded, monkeypatch):
    root = tmp_path / "shop"
    make(root, coded(60).drop(columns="theme: Price"))
    assert {f"train@{task}-svm" for task in TASKS} <= repro(root)
    coded(60, seed=1).to_csv(tmp_path / "more.csv", index=False)
    coded(60, seed=2).to_csv(tmp_path / "fresh.csv", index=False)
    shell(root, "sentiquant", "add", tmp_path / "more.csv")
    repro(root)

    monkeypatch.chdir(root)
    assert list(open_model(Request()).description.theme_models.names) == ["Food", "Service"]
    verdict = shell(root, "sentiquant", "promote", TASKS[1], "--on", tmp_path / "fresh.csv").stdout
    assert "f1 on 180 rows" in verdict and f"Promoted: {TASKS[1]}/2" in verdict
    names, mentions, _ = open_model(Request()).description.theme_models
    assert list(names) == ["Food", "Service", "Price"]
    assert np.argmax(mentions.score(pairs("The bill was awful.")).probabilities[:, -1]) == 2

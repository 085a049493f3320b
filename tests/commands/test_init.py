import pandas as pd
import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from sentiquant.pipeline.scaffold.create import task_name
from sentiquant.pipeline.workspace.folder import Workspace
from tests.workspaces import editing, reviews, run_stages, shell, without_starting_dvc

COLUMNS = ["--text", "review", "--label", "Stars"]


@pytest.fixture
def init(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options, folder="made"):
        table.to_csv("in.csv", index=False)
        return cli("init", folder, "--data", "in.csv", *COLUMNS, *options)

    return run


def stored(root):
    return pd.read_json(root / "data" / "train.jsonl", lines=True, dtype=False)


def test_init_says_what_it_understood(init, tmp_path):
    table = reviews(120).astype({"Stars": object})
    table.loc[3, "Review"], table.loc[5, "Stars"] = " ", None
    code, out, _ = init(table, "--group", "Product", folder="My Shop")
    counts = table.drop([3, 5])["Stars"].value_counts()
    assert code == 0
    assert out.split("\n")[:3] == [
        "Rows: 118",
        "Set aside 1: blank text or non-answer (row 5)",
        "Set aside 1: no label (row 7)",
    ]
    assert [line.split() for line in out.split("\n")[4:7]] == [
        [str(n), str(counts[n])] for n in (1, 2, 3)
    ]
    assert "Next: cd 'My Shop' && dvc repro" in out
    root = tmp_path / "My Shop"
    assert Workspace(root).params.registered == ["My-Shop"]
    assert shell(root, "git", "status", "--porcelain").stdout == ""
    assert "data.dvc" in shell(root, "git", "ls-files").stdout.split()


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_workspace(cli, init, tmp_path):
    table = reviews(40).assign(Id="007")
    init(table)
    messy = table.assign(Stars=table["Stars"].map("{},0".format)).rename(
        columns={"Stars": "Stars "}
    )
    body = messy.to_csv(sep=";", index=False, lineterminator="\r\n")
    (tmp_path / "messy.csv").write_text(f"\ufeffExport;;;\r\n;;;\r\n{body};;;\r\n", newline="")
    assert cli("init", "other", "--data", "messy.csv", *COLUMNS)[0] == 0
    assert stored(tmp_path / "made").equals(stored(tmp_path / "other"))
    assert set(stored(tmp_path / "made")["Id"]) == {"007"}


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (reviews(40).replace({1: "bad", 2: "ok", 3: "good"}), [], '--scale "bad,ok,good"'),
        (reviews(40), ["--scale", "1,2"], "the label '3' is not on the scale 1 < 2"),
        (reviews(40), ["--group", "Shop"], "'Id', 'Review', 'Stars', 'Product'"),
        (reviews(40), ["--aspect", "Stars"], "is the label"),
        (reviews(40), ["--test", "none.csv"], "none.csv: there is no such file"),
        (reviews(40).assign(Stars=1), [], "the same label"),
        (reviews(6), [], "Label more rows"),
    ],
)
def test_a_failed_init_says_why_and_leaves_nothing(init, tmp_path, table, options, cause):
    code, _, error = init(table, *options)
    assert code == 1
    assert cause in error
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_init_overwrites_nothing(init, tmp_path):
    (tmp_path / "made").mkdir()
    (tmp_path / "made" / "params.yaml").write_text("mine")
    assert "already exists" in init(reviews(40))[2]
    assert (tmp_path / "made" / "params.yaml").read_text() == "mine"


def huge_group():
    table = reviews(150)
    return table.assign(Product=table["Product"].where(table.index < 24, "everything else"))


def rare_label():
    table = reviews(150)
    return table.assign(Stars=table["Stars"].where(table.index >= 2, 4))


def chinese():
    table = reviews(150, noise=0)
    words = table["Stars"].map({1: "质量很差", 2: "质量一般", 3: "质量很好"})
    return table.assign(Review=[f"我买了{n}个{word}就这样" for n, word in enumerate(words)])


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (reviews(150, groups=3), ["--group", "Product"], "too few to hold out"),
        (huge_group(), ["--group", "Product"], "most rows in one fold"),
        (rare_label(), ["--group", "Product"], "too few to learn well"),
        (chinese(), [], "there are no groups"),
        (reviews(150), ["--scale=0..5", "--aspect", "Product"], "continuous, 0..5"),
    ],
)
def test_awkward_data_trains_a_model_that_beats_the_baseline(init, tmp_path, table, options, said):
    from sentiquant.metrics.leaderboard import load_boards

    with without_starting_dvc():
        assert said in init(table, *options)[1]
    with editing(tmp_path / "made") as params:
        for experiment in params["experiments"].values():
            experiment["trials"] = 3
    run_stages(tmp_path / "made", last="report")
    boards = load_boards(tmp_path / "made" / "outputs" / "made" / "evaluation")
    assert boards[0].beats_baseline


def test_add_appends_only_what_is_new(cli, shop):
    before, new = stored(shop), reviews(30, seed=1)
    again = new.iloc[[0]].assign(Id="another customer, the same words")
    pd.concat([reviews(10), new, again]).rename(columns=str.upper).to_excel(
        shop / "new.xlsx", index=False
    )
    tracked = (shop / "data.dvc").read_text()
    assert cli("add", "new.xlsx")[1].startswith("Rows added: 31\nSet aside 10: already in")
    after = stored(shop)
    assert after[: len(before)].equals(before)
    assert after["Id"][len(before) :].tolist() == [*new["Id"], *again["Id"]]
    assert (shop / "data.dvc").read_text() != tracked
    assert "Nothing has changed" in cli("add", "new.xlsx")[1]
    assert stored(shop).equals(after)


def test_add_checks_labels_before_it_writes(cli, shop):
    before = stored(shop)
    reviews(5, seed=1).assign(Stars=[1, 2, 3, 9, 1]).to_csv(shop / "new.csv", index=False)
    assert "new.csv, row 5: the label '9'" in cli("add", "new.csv")[2]
    assert stored(shop).equals(before)


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("2024-reviews", "model-2024-reviews"),
        ("reseñas", "resenas"),
        ("отзывы", "model"),
        ("Q4 v1.2", "Q4-v1-2"),
        ("my_shop", "my_shop"),
    ],
)
def test_a_tasks_name_can_be_given_to_dvc_exp_run(folder, name):
    assert task_name(folder) == name
    key = f"experiments.{name}-svm.trials"
    (override,) = OverridesParser.create().parse_overrides([f"{key}=3"])  # as `-S` does
    assert override.key_or_group == key

import json

import mlflow
import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant.data.rows import make_rows
from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.semeval.official import score_submission
from sentiquant.pipeline.semeval.sample import write_sample
from sentiquant.pipeline.training.crossval import CrossValidation
from sentiquant.scales import OrderedScale
from sentiquant.storage import checksum
from tests import workspaces
from tests.workspaces import editing, reviews, run_stages


def files(root, *folders):
    found = (path for folder in folders for path in (root / "outputs/shop" / folder).rglob("*"))
    return {path.relative_to(root): checksum(path) for path in found if path.is_file()}


def test_test_labels_change_no_model_and_no_choice(tmp_path):
    test, roots = reviews(60, seed=1), []
    for name, labels in [("true", test["Stars"]), ("flipped", 4 - test["Stars"])]:
        (tmp_path / name).mkdir()
        test.assign(Stars=labels).to_csv(tmp_path / name / "test.csv", index=False)
        roots.append(workspaces.make(tmp_path / name / "shop", test=tmp_path / name / "test.csv"))
        run_stages(roots[-1])
    chosen, flipped = (files(root, "data", "vectors", "models", "selection") for root in roots)
    assert chosen == flipped and len(chosen) > 20
    first, second = (workspaces.state(root, "shop") for root in roots)
    assert (first["versions"], first["trials"]) == (second["versions"], second["trials"])
    assert (
        json.loads(first["metrics"]["svm"])["test"] < json.loads(second["metrics"]["svm"])["test"]
    )


def test_a_folds_labels_never_reach_its_scores_and_extra_rows_only_train():
    table = reviews(90)
    rows = make_rows(table["Stars"].to_numpy() - 1, text=table["Review"]).assign(
        fold=np.arange(90) % 3
    )
    model = FAMILIES["bbtor"].build({"n_features": 50}, OrderedScale([1, 2, 3]), range(1), None)
    scores, inside = CrossValidation(rows).run(model).scores, rows["fold"] == 0
    changed = CrossValidation(rows.assign(y=rows["y"].mask(inside, 0))).run(model).scores
    assert np.array_equal(scores[inside], changed[inside])
    assert not np.allclose(scores[~inside], changed[~inside])

    extra = make_rows(np.full(30, 2), text=["awful"] * 30)
    with_extra = CrossValidation(rows, extra).run(model).scores
    assert with_extra.shape == scores.shape and not np.allclose(with_extra, scores)


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """The bundled sample, with one system of each kind."""
    root = tmp_path_factory.mktemp("papers")
    write_sample(root / "data")
    for name in ("params.yaml", "dvc.yaml"):
        (root / name).write_text((workspaces.ROOT / name).read_text())
    with editing(root) as params:
        kept = ["tweets-b-svm", "tweets-c-bbtor", "headlines-svr-paper", "headlines-elstm"]
        params["experiments"] = {key: params["experiments"][key] | {"trials": 2} for key in kept}
        params["experiments"]["headlines-elstm"]["settings"] = {"epochs": 2}
        del params["tasks"]["tweets-a"]
    run_stages(root, in_full=True)
    return root


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "owner", "system", "gold"),
    [
        ("tweets-b", "tweets-b", "svm.tsv", "test-BD.tsv"),
        ("tweets-c", "tweets-c", "bbtor.tsv", "test-CE.tsv"),
        ("tweets-d", "tweets-b", "pacc.tsv", "test-BD.tsv"),
        ("tweets-e", "tweets-c", "arc.tsv", "test-CE.tsv"),
        ("headlines", "headlines", "elstm.json", "headlines-test.json"),
    ],
)
def test_submissions_score_as_the_pipeline_reports(papers, task, owner, system, gold):
    submission = papers / "outputs" / owner / "evaluation" / "submissions" / task / system
    reported = json.loads(
        (papers / "outputs" / owner / "metrics" / task / system).with_suffix(".json").read_text()
    )
    scores = score_submission(papers / "data" / gold, submission, task)
    assert scores[reported["metric"]] == pytest.approx(reported["test"])


@pytest.mark.slow
def test_every_run_has_its_facts_and_a_model_with_a_signature(papers):
    client = workspaces.client(papers)
    experiment = client.get_experiment_by_name("headlines").experiment_id
    runs = {run.info.run_name: run for run in client.search_runs([experiment])}
    assert sorted(runs) == ["baseline", "elstm", "elstm trial 0", "elstm trial 1", "svr-paper"]
    trial, system = runs["elstm trial 0"], runs["elstm"]
    assert trial.data.tags["mlflow.parentRunId"] == system.info.run_id
    assert (trial.data.params["dropout"], trial.data.params["activation"]) == ("0.5", "softsign")
    assert {
        "cv_cosine",
        "cv_headline_cosine",
        "cv_hybrid_cosine",
        "cv_pearson",
    } < trial.data.metrics.keys()
    assert {
        "test_mae",
        "seconds",
        "token_coverage",
        "seed-sd/test_cosine",
        "several-aspects/test_cosine",
    } < system.data.metrics.keys()
    assert [m.step for m in client.get_metric_history(system.info.run_id, "train_loss")] == [1, 2]
    assert {"scatter.png", "tuning.png"} < {
        a.path for a in client.list_artifacts(system.info.run_id)
    }
    for model in (models := client.search_logged_models([experiment])):
        loaded = mlflow.pyfunc.load_model(model.artifact_location)
        assert loaded.metadata.get_input_schema().input_names() == ["text", "aspect", "group"]
        assert (
            -1
            <= loaded.predict(pd.DataFrame({"text": ["Acme profit rises"]}))["prediction"][0]
            <= 1
        )
    assert {model.source_run_id for model in models} == {run.info.run_id for run in runs.values()}


@pytest.mark.slow
def test_a_share_task_registers_its_best_quantifier(papers, monkeypatch):
    monkeypatch.chdir(papers)
    errors = {
        p.stem: json.loads(p.read_text())["cv"] for p in papers.glob("outputs/*/metrics/tweets-d/*")
    }
    del errors["baseline"]
    assert f"({min(errors, key=errors.get)}, challenger" in repr(
        sentiquant.load("tweets-d@challenger")
    )
    card = workspaces.client(papers).get_model_version("tweets-d", 1).description
    assert all(part in card for part in ["baseline (cv)", "synthetic", "negative < positive", "C="])

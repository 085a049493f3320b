"""The MLflow UI in a real browser, from the front page, as a newcomer meets it."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests import workspaces
from tests.browser import BROWSER, window

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs Chromium")]
expect.set_options(timeout=90_000)
LSTM = {"task": "shop", "model": "elstm", "vectors": "own", "settings": {"epochs": 3, "units": 4}}


@pytest.fixture(scope="module")
def unpublished(built_once):
    return built_once("unpublished", train_two_months)


def train_two_months(root):
    """The second month is not yet published. The metric has the longest name."""
    folder = root.parent
    workspaces.reviews(60, seed=1).to_csv(folder / "test.csv", index=False)
    workspaces.make(root, test=folder / "test.csv")
    with workspaces.editing(root) as params:
        params["tasks"]["shop"]["metric"] = "macro_recall"
    workspaces.run_stages(root)
    workspaces.reviews(60, seed=2).to_csv(folder / "more.csv", index=False)
    workspaces.shell(root, "sentiquant", "add", folder / "more.csv")
    with workspaces.editing(root) as params:
        params["tasks"]["shop"]["vectors"] = {"own": {"source": "train", "size": 8}}
        params["experiments"]["shop-elstm"] = LSTM
    workspaces.run_stages(root, last="report")


@pytest.fixture(scope="module", params=["sentiquant ui", "mlflow server"])
def address(request, unpublished, tmp_path_factory, preloaded_path):
    folder, environment = unpublished, os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    command = request.param.split()
    if on_team := command[0] == "mlflow":
        folder = tmp_path_factory.mktemp("server")
        command += ["--workers", 1, "--backend-store-uri", "sqlite:///team.db"]
    with workspaces.server(folder, *command, env=environment) as (_, address):
        team = {"MLFLOW_TRACKING_URI": address} if on_team else {}
        publishing = environment | team | {"PATH": preloaded_path}
        workspaces.shell(unpublished, "sentiquant", "stage", "publish", env=publishing)
        if on_team:  # which lacks the first month's champion
            crown = ["promote", "shop", "--force", "--reason", "a new server"]
            workspaces.shell(unpublished, "sentiquant", *crown, env=publishing)
        yield address


@pytest.fixture
def experiment(address):
    with window(1280) as page:
        page.goto(address)
        page.get_by_role("link", name="shop", exact=True).click()
        yield page


def follow(page, words):
    link = page.get_by_role("link", name=words, exact=True)
    address = link.evaluate("link => link.href")
    page.goto("about:blank")  # as the link opens a new tab
    page.goto(address)


def cells(page, column):
    return page.locator(f'.ag-cell[col-id*="`{column}`"]')


def test_two_clicks_rank_the_current_systems_with_both_scores_in_sight(experiment):
    said = r"Best: svm \(ranking\)\. macro_recall, higher is better: cv 0\.\d{4}, test 0\.\d{4}"
    expect(experiment.get_by_text(re.compile(said))).to_be_visible()
    with experiment.expect_popup() as opened:
        experiment.get_by_role("link", name="ranking", exact=True).click()
    page = opened.value
    expect(page.get_by_text("3 matching runs")).to_be_visible()
    best = page.locator('.ag-row[row-index="0"]')
    expect(cells(best, "Run Name").get_by_role("link")).to_have_text("svm")
    expect(cells(best, "winner")).to_have_text("true")
    for score in ("cv_macro_recall", "test_macro_recall"):
        expect(cells(best, score)).to_have_text(re.compile(r"0\.\d"))
        expect(cells(best, score)).to_be_in_viewport(ratio=0.95)


def test_trials_show_their_settings_and_a_chart_of_the_deciding_metric(experiment):
    follow(experiment, "Its trials")
    expect(experiment.get_by_text("3 matching runs")).to_be_visible()
    expect(cells(experiment, "C")).to_have_count(3)
    expect(cells(experiment, "winner").filter(has_text="true")).to_have_count(1)
    follow(experiment, "plots")
    for setting in ("C", "n_features"):
        title = f"log10_{setting} vs. cv_macro_recall"
        expect(experiment.get_by_role("heading", name=title)).to_be_visible()
    # The first trial has no limit on its features, and so no point in that chart.
    expect(experiment.locator(".scatterlayer .point")).to_have_count(3 + 2)


def test_a_view_outlasts_back_and_reload_as_the_description_advises(experiment):
    button = re.search(r'press "(.*)"', experiment.get_by_text("To keep a view").inner_text())[1]
    follow(experiment, "Its trials")
    experiment.get_by_role("button", name=button).click()
    experiment.get_by_role("link", name="svm trial 1").click()
    expect(experiment.get_by_role("tab", name="Model metrics")).to_be_visible()
    for leave in (experiment.go_back, experiment.reload):
        leave()
        expect(cells(experiment, "cv_macro_recall")).to_have_count(3)


def test_the_description_leads_to_the_champions_card(experiment):
    follow(experiment, "version 1")
    expect(experiment.get_by_text('sentiquant.load("shop/1")')).to_be_visible()
    expect(experiment.get_by_text("champion").first).to_be_visible()


def test_both_losses_share_a_chart_and_open_the_runs_own_charts(experiment):
    follow(experiment, "Loss of elstm")
    expect(experiment.locator(".js-plotly-plot")).to_be_in_viewport(ratio=0.5)
    for loss in ("training", "stopping"):
        expect(experiment.get_by_text(f"elstm (Loss/{loss})")).to_be_visible()
    experiment.get_by_role("link", name="elstm", exact=True).click()
    experiment.get_by_role("tab", name="Model metrics").click()
    for loss in ("training", "stopping"):
        expect(experiment.get_by_role("heading", name=loss, exact=True)).to_be_in_viewport()


def test_a_versions_source_model_names_the_version(address):
    with window(1280) as page:
        page.goto(f"{address}/#/models/shop/versions/1")
        page.locator('a[href*="/models/m-"]').click()
        expect(page.get_by_text("v1", exact=True)).to_be_visible()
        expect(page.get_by_text("Not registered")).to_have_count(0)


def test_the_pipelines_report_fits_a_phone(unpublished):
    with window(390) as page:
        page.goto((unpublished / "outputs/shop/report.html").as_uri())
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        edges = page.locator("td, th, img").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().right)"
        )
    assert len(edges) > 100 and max(edges) <= 390

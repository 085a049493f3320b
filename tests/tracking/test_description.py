"""A task's description in MLflow: its summary is renewed, and users' notes stay."""

import pytest

from sentiquant.pipeline.tracking.experiment import ExperimentPage
from tests import workspaces

NOTE = "mlflow.note.content"
VIEW = "#/experiments/1/runs?workflowType=machine_learning&viewStateShareKey="
# As the first release wrote them.
RELEASED = (
    f"Best: bbtor ([ranking]({VIEW}system)). mae, lower is better: cv 0.2867. "
    f"[Its trials]({VIEW}trial-66647a5c162c94f9). mae: steps off, averaged by row. "
    "cv: cross-validation, which chose the best."
)
RELEASED_IN_FULL = (
    f"Best: e-lstm_1.5 ([ranking]({VIEW}system)). cosine, higher is better: cv -0.0100, "
    f"test 0.0200. It does not beat the baseline. [Its trials]({VIEW}trial-66647a5c162c94f9). "
    f"[Loss of e-lstm_1.5]({VIEW}loss-66647a5c162c94f9&compareRunsMode=CHART). "
    "cosine: cosine with the true scores. cv: cross-validation, which chose the best."
)
NOTES = [
    "{summary}\nRight under it.",
    "{summary} On its line.\r\n\r\n\r\n\r\n    And far below.\n",
    "{summary}\n\nBest: ask Ann before promoting.",
    "Best: above it.\n\n{summary}\n\nLast month: {summary}",
]


def read(root):
    return workspaces.client(root).get_experiment_by_name("shop").tags[NOTE]


def write(root, text):
    store = workspaces.client(root)
    store.set_experiment_tag(store.get_experiment_by_name("shop").experiment_id, NOTE, text)


def published(root, cli, text):
    write(root, text)
    assert cli("stage", "publish")[0] == 0
    return read(root)


def test_a_new_summary_takes_the_old_ones_place_among_the_notes(shop, cli):
    first = read(shop)
    workspaces.change(shop, "tasks.shop.metric", "accuracy")
    workspaces.run_stages(shop)
    second = read(shop)
    assert "accuracy, higher is better" in second and "mae" not in second
    for old in (first, RELEASED, RELEASED_IN_FULL):
        for note in NOTES:
            written = note.format(summary=old)
            assert published(shop, cli, written) == written.replace(old, second, 1)


def test_an_edited_summary_becomes_a_note(shop, cli):
    summary = read(shop)
    for old in (summary, RELEASED):
        for words in ("). mae,", "averaged by row"):
            edited = old.replace(words, f"{words} says Ann")
            assert published(shop, cli, edited) == f"{summary}\n\n{edited}"
    assert published(shop, cli, read(shop)) == f"{summary}\n\n{edited}"


def test_a_note_written_while_the_runs_are_logged_stays(shop, cli, monkeypatch):
    summary, write_page = read(shop), ExperimentPage.write

    def after_a_note(page, client):
        write(shop, "Just now.")
        write_page(page, client)

    monkeypatch.setattr(ExperimentPage, "write", after_a_note)
    assert published(shop, cli, RELEASED) == f"{summary}\n\nJust now."


@pytest.mark.parametrize("start", ["", f"{RELEASED}\n\n"], ids=["alone", "under a summary"])
def test_notes_that_fill_the_description_stay_whole(shop, cli, start):
    notes = "x" * (20_000 - len(start))
    write(shop, start + notes)
    code, _, said = cli("stage", "publish")
    assert code == 0 and "no room for the summary" in said
    assert read(shop) == notes


def test_an_edited_card_stays(shop, cli):
    store = workspaces.client(shop)
    store.update_model_version("shop", "1", "Best: mine.")
    assert cli("stage", "publish")[0] == 0
    assert store.get_model_version("shop", "1").description == "Best: mine."

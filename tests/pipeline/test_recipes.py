"""Which edits make which stages rerun."""

from dataclasses import dataclass, replace

import pytest

from sentiquant.models.families import FAMILIES
from sentiquant.models.label_svms import DDAG
from sentiquant.pipeline.stages import check
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.pipeline.workspace.recipes import STAGE_REVISIONS
from tests.workspaces import change


def recipes(root):
    check.run(Workspace(root))
    return {f"{p.parent.name}@{p.stem}": p.read_text() for p in root.glob("outputs/_recipes/*/*")}


def changed(before, after):
    return {stage for stage in after if before.get(stage) != after[stage]}


def raise_revision(monkeypatch, model):
    family = FAMILIES[model]
    monkeypatch.setitem(FAMILIES, model, replace(family, revision=family.revision + 1))


@pytest.mark.parametrize(
    ("key", "value", "stages"),
    [
        ("experiments.tweets-c-ddag.trials", 9, {"train@tweets-c-ddag"}),
        ("experiments.tweets-c-ddag.settings.bigrams", False, {"train@tweets-c-ddag"}),
        ("experiments.tweets-c-ddag.folds", "one", {"train@tweets-c-ddag"}),
        ("experiments.tweets-c-ddag.name", "pairs", {"select@tweets-c"}),
        ("tasks.tweets-b.shares.quantifiers", ["cc"], {"select@tweets-b"}),
        ("tasks.tweets-a.shares", {}, {"select@tweets-a"}),
        # Writing a default out, or a key that has no use, changes nothing.
        ("experiments.tweets-c-ddag.settings.bigrams", True, set()),
        ("experiments.tweets-c-ddag.folds", "all", set()),
        ("experiments.tweets-c-ddag.seeds", 1, set()),
        ("experiments.headlines-slstm-paper.trials", 5, set()),
        ("tasks.headlines.data.duplicates", "keep", set()),
    ],
)
def test_an_edit_changes_only_the_recipes_that_read_it(sample, key, value, stages):
    before = recipes(sample)
    change(sample, key, value)
    assert changed(before, recipes(sample)) == stages


def test_a_new_setting_with_a_default_changes_no_recipe(sample, monkeypatch):
    @dataclass(kw_only=True)
    class Newer(DDAG):
        tolerance: float = 0.1

    before = recipes(sample)
    monkeypatch.setitem(FAMILIES, "ddag", replace(FAMILIES["ddag"], classifier=Newer))
    assert recipes(sample) == before
    change(sample, "experiments.tweets-c-ddag.settings.tolerance", 0.2)
    assert changed(before, recipes(sample)) == {"train@tweets-c-ddag"}


def test_a_familys_revision_reaches_its_experiments_alone(sample, monkeypatch):
    members = ["tweets-c-ddag", "tweets-c-bbtor"]
    change(
        sample, "experiments.both", {"task": "tweets-c", "model": "ensemble", "members": members}
    )
    before = recipes(sample)
    raise_revision(monkeypatch, "slstm")
    after = recipes(sample)
    assert changed(before, after) == {"train@headlines-slstm", "train@headlines-slstm-paper"}
    raise_revision(monkeypatch, "ensemble")
    assert changed(after, recipes(sample)) == {"train@both", "select@tweets-c"}


@pytest.mark.parametrize("stage", STAGE_REVISIONS)
def test_a_stages_revision_reaches_that_stage_alone(sample, monkeypatch, stage):
    loan = {"task": "tweets-b", "from": "tweets-c", "experiment": "tweets-c-ddag"}
    change(sample, "borrowed", {"lent": loan})
    before = recipes(sample)
    monkeypatch.setitem(STAGE_REVISIONS, stage, STAGE_REVISIONS[stage] + 1)
    own = {name for name in before if name.startswith(f"{stage}@")}
    assert own and changed(before, recipes(sample)) == own


def test_encoders_outputs_are_not_reused_by_another_revision(sample, monkeypatch):
    before = Workspace(sample).cache
    raise_revision(monkeypatch, "svm")
    assert Workspace(sample).cache == before
    raise_revision(monkeypatch, "embedding")
    assert Workspace(sample).cache != before

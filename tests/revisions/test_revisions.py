"""A family's or a stage's results move only when its revision is raised."""

from dataclasses import replace

import pytest
from sklearn import svm

from sentiquant.models.families import FAMILIES
from tests.revisions import probes
from tests.revisions.record import NAMES, entry, measure, moved_unraised, recorded


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return measure(tmp_path_factory.mktemp("revisions"))


@pytest.mark.parametrize("name", NAMES)
def test_results_are_those_of_the_revision(measured, name):
    before, now = recorded().get(name), measured[name]
    assert now["results"]
    assert before and before["revisions"] == now["revisions"], (
        "Record this revision: python -m tests.revisions.record"
    )
    assert not moved_unraised(name, before, now), (
        f"Users' results would change. If that is meant, raise the revision of {name}."
    )


def test_a_changed_model_or_default_is_caught_until_the_revision_is_raised(tmp_path, monkeypatch):
    root, family, before = probes.set_up(tmp_path), FAMILIES["svr"], recorded()["svr"]

    def moved():
        return moved_unraised("svr", before, entry("svr", probes.family_results("svr", root)))

    solver = svm.LinearSVR
    monkeypatch.setattr(svm, "LinearSVR", lambda **given: solver(**given, intercept_scaling=3))
    assert moved() == ["range, small", "range, varied"]

    family = replace(family, preset={**family.preset, "positive_anchor": "great"})
    monkeypatch.setitem(FAMILIES, "svr", family)
    assert "positive_anchor, for range" in moved()

    monkeypatch.setitem(FAMILIES, "svr", replace(family, revision=family.revision + 1))
    assert not moved()

import shutil

import pytest

from sentiquant import InputError
from sentiquant.stages import check, fingerprint
from sentiquant.workspace.folder import Workspace
from tests.workspaces import ROOT, editing


@pytest.fixture
def root(tmp_path):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    shutil.copytree(ROOT / "data", tmp_path / "data")
    return tmp_path


def change(root, key, value):
    with editing(root) as section:
        *path, last = key.split(".")
        for part in path:
            section = section[part]
        section[last] = value


def recipes(root):
    check.run(Workspace(root))
    return {f"{p.parent.name}@{p.stem}": p.read_text() for p in root.glob("outputs/_recipes/*/*")}


def changed(before, after):
    return {stage for stage in after if before.get(stage) != after[stage]}


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("experiments.tweets-c-ddag.trails", 3, "unknown key"),
        ("experiments.tweets-c-ddag.trials", 0, "greater than or equal to 1"),
        ("experiments.tweets-c-ddag.model", "svr", "not one of: svm, bbtor"),
        ("experiments.tweets-c-ddag.task", "tweets-z", "not one of"),
        ("experiments.tweets-c-ddag.name", "bbtor", None),
        ("experiments.tweets-c-ddag.settings.c", 1, "no such setting"),
        ("experiments.tweets-c-ddag.settings.C", -1, "greater than 0"),
        ("experiments.tweets-c-ddag.settings.bigrams", "no", "valid boolean"),
        ("experiments.tweets-c-ddag.search.C", {"low": 2, "high": 1}, "at most high"),
        ("experiments.tweets-c-ddag.search.class_weight", ["even"], "'balanced' or 'sides'"),
        ("experiments.headlines-svr.settings.n_features", 10, "continuous"),
        ("experiments.headlines-slstm.vectors", "glove", "not one of: word2vec"),
        ("experiments.tweets-c-ddag.members", ["tweets-c-bbtor"], "only the model `ensemble`"),
        ("experiments.both", {"task": "tweets-c", "model": "ensemble"}, "two or more"),
        (
            "experiments.both",
            {"task": "tweets-c", "model": "ensemble", "members": ["tweets-c-ddag", "tweets-a-svm"]},
            "'tweets-a-svm' is not one of",
        ),
        ("tasks.headlines.decode_for_metric", True, "no labels to choose"),
        ("tasks.tweets-c.decode_for_metric", ["bbtor"], "not one of: tweets-c-bbtor"),
        ("tasks.tweets-c.data.extra", {"empty": {}}, "either `table` or `lines`"),
        ("tasks.headlines.metric", "accuracy", "not one of: cosine"),
        ("tasks.headlines.shares", {}, "no shares"),
        (
            "tasks.headlines.vectors.own",
            {"source": "file", "path": "data/news.txt", "format": "gensim"},
            "allow_pickle",
        ),
        ("tasks.tweets-b.shares.quantifiers", ["hdy"], "not one of: cc"),
        ("tasks.tweets-b.shares.as_task", "tweets-a", "another task"),
        ("tasks.tweets-b.data.train", ["data/none.tsv"], "no file data/none.tsv"),
        ("tasks.tweets-b.data.test", ["../elsewhere.tsv"], "inside data/"),
        ("tasks.tweets-b.data.test", ["data/train-BD.tsv"], "a training file too"),
        ("tasks.tweets-b.scale", ["good"], "2 to 30 different labels"),
        ("tasks.tweets-b.scale", [False, True], "list of labels"),
    ],
)
def test_a_mistake_names_its_key(root, key, value, cause):
    change(root, key, value)
    with pytest.raises(InputError, match=f"{key}.*{cause}" if cause else "name: another system"):
        check.run(Workspace(root))


def test_exponents_are_numbers_as_they_are_for_dvc(root):
    text = (root / "params.yaml").read_text()
    (root / "params.yaml").write_text(text.replace("low: 0.003", "low: 1e-3"))
    assert Workspace(root).params.experiments["headlines-svr"].search["C"].low == 0.001


@pytest.mark.parametrize(
    ("key", "value", "stages"),
    [
        ("experiments.tweets-c-ddag.trials", 9, {"train@tweets-c-ddag"}),
        ("tasks.tweets-b.shares.quantifiers", ["cc"], {"select@tweets-b"}),
    ],
)
def test_an_edit_changes_only_the_recipes_that_read_it(root, key, value, stages):
    before = recipes(root)
    change(root, key, value)
    assert changed(before, recipes(root)) == stages


@pytest.mark.parametrize(
    ("module", "edit", "retrained"),
    [
        ("report/figures.py", "EDITED = 1", set()),
        ("quantify/counting.py", "EDITED = 1", set()),
        ("models/svm.py", '# a comment\n"""A docstring."""', set()),
        ("models/svm.py", "EDITED = 1", {"svm", "bbtor", "ddag", "svorim"}),
        ("models/lstm/recurrence.py", "EDITED = 1", {"slstm", "elstm"}),
        ("text/ngrams.py", "EDITED = 1", {"svm", "bbtor", "ddag", "svorim", "svr"}),
    ],
)
def test_editing_code_retrains_the_models_that_run_it(root, monkeypatch, module, edit, retrained):
    source = shutil.copytree(ROOT / "src" / "sentiquant", root / "code")
    monkeypatch.setattr(fingerprint, "_PACKAGE", source)

    def fresh_recipes():
        try:
            return recipes(root)
        finally:
            fingerprint.fingerprint.cache_clear()
            fingerprint._read.cache_clear()

    before = fresh_recipes()
    (source / module).write_text(f"{(source / module).read_text()}\n{edit}\n")
    stages, experiments = changed(before, fresh_recipes()), Workspace(root).params.experiments
    assert {experiments[s[6:]].model for s in stages if s.startswith("train@")} == retrained
    assert bool(stages) == edit.startswith("EDITED")

import pytest

from sentiquant import InputError
from sentiquant.pipeline.stages import check
from sentiquant.pipeline.workspace.folder import Workspace
from tests.workspaces import change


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
        ("experiments.headlines-svr.settings.per_aspect", True, "continuous"),
        ("experiments.tweets-c-ddag.settings.focus_on_aspect", True, "with n_features"),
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
def test_a_mistake_names_its_key(sample, key, value, cause):
    change(sample, key, value)
    with pytest.raises(InputError, match=f"{key}.*{cause}" if cause else "name: another system"):
        check.run(Workspace(sample))


def test_exponents_are_numbers_as_they_are_for_dvc(sample):
    text = (sample / "params.yaml").read_text()
    (sample / "params.yaml").write_text(text.replace("low: 0.003", "low: 1e-3"))
    assert Workspace(sample).params.experiments["headlines-svr"].search["C"].low == 0.001

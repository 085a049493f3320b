"""`make benchmark-shares`: intervals, audits and warnings, on the tweet models' committed scores.

The audits use test labels, so these figures are kept apart from results.json.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks import assurances, audits, papers, quapy_peer
from benchmarks.publishing import BENCHMARKS, ROOT, fill, log_x, plain, table
from benchmarks.topics import Model, Topics
from benchmarks.trust import sources
from sentiquant.analysis.report.style import NEGATIVE, POSITIVE
from sentiquant.pipeline.report import figures
from sentiquant.storage import read_json, write_json

PAGE, SYSTEMS = "docs/results/topics.md", ("roberta", "bbtor")
PLOT = "error-and-labels.png"
LABELS_A_TOPIC, TABLED = (1, 2, 5, 10, 20, 50), (1, 5, 20)


def main() -> None:
    papers.fetch_corpora()
    papers.run("dvc", "repro", "prepare@tweets-b", "prepare@tweets-c")
    found = plain({system: _measure(Model.replay(f"tweets-c-{system}")) for system in SYSTEMS})
    task_d = plain(_on_test(Model.replay("tweets-b-roberta")))
    write_json(found | {"roberta, two labels": task_d}, BENCHMARKS / "shares.json")
    _write_tables(found, task_d)
    _write_assurances(found, read_json(BENCHMARKS / "reviews.json")["assurances"])
    _plot(found)


def _measure(model: Model) -> dict:
    return {
        "held_out": assurances.measure(model),
        "test": _on_test(model) | {"drift_alarms": assurances.alarms_on(model, model.test)},
        "peers": quapy_peer.compare(model.held_out, model.test),
        "other_language": {"drift_alarms": _alarms_on_reviews(model)},
        "audits": {
            "training": {count: audits.simulate(model.held_out, count) for count in TABLED},
            "test": {count: audits.simulate(model.test, count) for count in LABELS_A_TOPIC},
        },
    }


def _on_test(model: Model) -> dict:
    estimate = model.estimate(model.test)
    return model.test.judge(estimate.shares, estimate.low, estimate.high) | {
        "groups": len(estimate.shares),
        "quantifier": type(model.predictor.quantifier).__name__,
    }


def _alarms_on_reviews(model: Model) -> float:
    """Indonesian reviews, twenty of each category, as drift that must be noticed.

    No scores of them are committed, so they get test tweets' and only their words can tell.
    """
    reviews = sources.reviews().groupby("group").head(20)
    outputs, groups = model.test.outputs[np.arange(len(reviews))], pd.factorize(reviews["group"])[0]
    return assurances.alarms_on(model, Topics(outputs, reviews["label"], groups, reviews["text"]))


def _write_tables(found: dict, task_d: dict) -> None:
    header = ["`emd`", "Coverage", "By label, lowest first", "Mean width"]
    tested = {f"`{system}`": each["test"] for system, each in found.items()}
    tested["`roberta`, two labels"] = task_d
    rows = [[f"{name}, with {each['quantifier']}", *_judged(each)] for name, each in tested.items()]
    system, each = next(iter(found.items()))
    rows += [[f"`{system}`, with {name}", *_judged(peer)] for name, peer in each["peers"].items()]
    fill(PAGE, "coverage", table(["Model", *header], rows))

    rows = []
    for count in map(str, TABLED):
        by_method = {system: each["audits"]["test"][count] for system, each in found.items()}
        shown = {f"sentiquant, `{s}`": methods["sentiquant"] for s, methods in by_method.items()}
        shown[f"`ppi-python`, `{system}`"] = by_method[system]["PPI"]
        shown["The labels alone"] = by_method[system]["labels alone"]
        rows += [[count, name, *_judged(scores)] for name, scores in shown.items()]
    plot = f"![Error against the number of labels](../pictures/{PLOT})"
    fill(PAGE, "audits", f"{table(['Labels a topic', 'Method', *header], rows)}\n\n{plot}")


def _write_assurances(found: dict, reviews: dict) -> None:
    models = {"PRDECT-ID, `quick`": {"held_out": reviews}}
    models |= {f"Tweets, `{system}`": each for system, each in found.items()}
    rows = [
        [name, *(_percent(each.get(s, {}).get("drift_alarms")) for s in _DRIFT_SPLITS)]
        for name, each in models.items()
    ]
    fill(PAGE, "drift", table(["Model", *_DRIFT_SPLITS.values()], rows))
    rows = [
        [name, f"{int(size):,}", *(_percent(marks[shape]) for shape in _SHAPES)]
        for name, each in models.items()
        for size, marks in each["held_out"]["changes"].items()
    ]
    fill(PAGE, "changes", table(["Model", "Rows a period", *_SHAPES.values()], rows))


_DRIFT_SPLITS = {
    "held_out": "Held-out groups (false alarms)",
    "test": "Test topics",
    "other_language": "Indonesian reviews",
}
_SHAPES = {
    "steady": "Steady series marked",
    "step": "Steps found",
    "away_from_the_step": "Marks away from the step",
    "trend": "Trends found",
}


def _judged(scores: dict) -> list:
    if "coverage" not in scores:
        return [scores["emd"], None, None, None]
    by_label = " ".join(f"{each:.2f}" for each in scores["coverage"])
    return [scores["emd"], f"{np.mean(scores['coverage']):.2f}", by_label, scores["width"]]


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _plot(found: dict) -> None:
    figure = Figure((8, 3.6), layout="constrained")
    for axes, (system, each) in zip(figure.subplots(1, 2, sharey=True), found.items(), strict=True):
        labels = [count * each["test"]["groups"] for count in LABELS_A_TOPIC]
        for method, colour in zip(audits.METHODS, (POSITIVE, NEGATIVE, "grey"), strict=True):
            errors = [methods[method]["emd"] for methods in each["audits"]["test"].values()]
            axes.plot(labels, errors, "o-", color=colour, label=method)
        axes.axhline(each["test"]["emd"], color=POSITIVE, ls="--", label="sentiquant, no audit")
        best = min(scores["emd"] for scores in each["peers"].values())
        axes.axhline(best, color="black", ls=":", label="QuaPy's best, no audit")
        axes.set(title=system, xlabel="labels in all", ylabel="test emd", ylim=(0, 0.7))
        log_x(axes)
        axes.set_xticks(labels)
        axes.grid(alpha=0.25)
        axes.label_outer()
    axes.legend()
    figures.save(figure, ROOT / "docs" / "pictures" / PLOT)


if __name__ == "__main__":
    main()

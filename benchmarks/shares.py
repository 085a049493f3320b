"""`make benchmark-shares`: intervals, audits and warnings, on the outputs of task C's models.

The audits use test labels, so these figures are kept apart from results.json.
"""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks import assurances, audits, corpora, quapy_peer
from benchmarks.papers import WORKSPACE
from benchmarks.publishing import BENCHMARKS, ROOT, fill, log_x, plain, table
from benchmarks.topics import Model, Topics
from sentiquant.report import figures
from sentiquant.report.style import NEGATIVE, POSITIVE
from sentiquant.storage import read_json, write_json

PAGE, TASK, SYSTEMS = "docs/intervals.md", "tweets-c", ("roberta", "bbtor")
PLOT = "error-and-labels.png"
LABELS_A_TOPIC, TABLED = (1, 2, 5, 10, 20, 50), (1, 5, 20)


def main() -> None:
    if not WORKSPACE.output(TASK, "evaluation").exists():
        sys.exit(f"error: run `make benchmark TASK={TASK}` first.")
    found = {system: _measure(Model.load(WORKSPACE, TASK, system)) for system in SYSTEMS}
    found = plain(found)
    write_json(found, BENCHMARKS / "shares.json")
    _write_tables(found, read_json(BENCHMARKS / "reviews.json")["assurances"])
    _plot(found)


def _measure(model: Model) -> dict:
    test = model.on_test(WORKSPACE)
    return {
        "quantifier": type(model.predictor.quantifier).__name__,
        "held_out": assurances.measure(model),
        "test": assurances.on_new_groups(model, test),
        "peers": quapy_peer.compare(model.held_out, test),
        "other_language": _alarms_on_reviews(model),
        "audits": {
            "training": {count: audits.simulate(model.held_out, count) for count in TABLED},
            "test": {count: audits.simulate(test, count) for count in LABELS_A_TOPIC},
        },
    }


def _alarms_on_reviews(model: Model) -> dict:
    """Indonesian reviews, twenty of each category, as drift that must be noticed."""
    reviews = pd.read_csv(corpora.fetch("PRDECT-ID.csv", WORKSPACE.root / ".cache"))
    reviews = reviews.groupby("Category").head(20)
    rows = pd.DataFrame({"text": reviews["Customer Review"], "aspect": reviews["Category"]})
    outputs = model.predictor.outputs(model.predictor.scores(rows))
    y, groups = reviews["Customer Rating"].to_numpy() - 1, pd.factorize(reviews["Category"])[0]
    return assurances.on_new_groups(model, Topics(outputs, y, groups, rows["text"]))


def _write_tables(found: dict, reviews: dict) -> None:
    header = ["`emd`", "Coverage", "By label, lowest first", "Mean width"]
    rows = [[f"PRDECT-ID's {reviews['groups']} categories", "`quick`", *_judged(reviews)]]
    for split, name in (("held_out", "training"), ("test", "test")):
        for system, each in found.items():
            groups = f"{each[split]['groups']} {name} topics"
            rows.append([groups, f"`{system}`", *_judged(each[split])])
    fill(PAGE, "coverage", table(["Groups", "Model", *header], rows))

    system, each = next(iter(found.items()))
    methods = {f"sentiquant, with {each['quantifier']}": each["test"], **each["peers"]}
    rows = [[name, *_judged(scores)] for name, scores in methods.items()]
    fill(PAGE, "peers", table([f"Over `{system}`", *header], rows))

    rows = []
    for count in map(str, TABLED):
        by_method = {system: each["audits"]["test"][count] for system, each in found.items()}
        shown = {f"sentiquant, `{s}`": methods["sentiquant"] for s, methods in by_method.items()}
        shown[f"PPI, `{system}`"] = by_method[system]["PPI"]
        shown["The labels alone"] = by_method[system]["labels alone"]
        rows += [[count, name, *_judged(scores)] for name, scores in shown.items()]
    plot = f"![Error against the number of labels]({PLOT})"
    fill(PAGE, "audits", f"{table(['Labels a topic', 'Method', *header], rows)}\n\n{plot}")

    models = {"PRDECT-ID, `quick`": {"held_out": reviews}}
    models |= {f"Tweets, `{system}`": each for system, each in found.items()}
    rows = [
        [name, *(_percent(each.get(s, {}).get("drift_alarms")) for s in _DRIFT_SPLITS)]
        for name, each in models.items()
    ]
    fill(PAGE, "drift", table(["Model", *_DRIFT_SPLITS.values()], rows))
    rows = [
        [
            name,
            f"{int(size):,}",
            _percent(marks["steady"]["model"]),
            _percent(marks["stepped"]["model"]),
            _percent(marks["stepped"]["true_labels"]),
        ]
        for name, each in models.items()
        for size, marks in each["held_out"]["changes"].items()
    ]
    header = ["Rows a period", "Steady series marked", "Steps marked", "With true labels"]
    fill(PAGE, "changes", table(["Model", *header], rows))


_DRIFT_SPLITS = {
    "held_out": "Held-out groups (false alarms)",
    "test": "Test topics",
    "other_language": "Indonesian reviews",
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
    figures.save(figure, ROOT / "docs" / PLOT)


if __name__ == "__main__":
    main()

"""The tables of docs/results/papers.md and of the README, from results.json and details.json."""

from benchmarks import restaurants
from benchmarks.publishing import fill, table
from sentiquant.pipeline.semeval.official import OFFICIAL_METRICS

PAGE = "docs/results/papers.md"
# Esuli (2016), tables 2 to 4: validation on the training tweets, by the task's deciding metric.
ESULI = {
    "tweets-c": {"bbtor": 0.927, "ddag": 1.227, "svorim": 1.066},
    "tweets-d": {"cc": 0.742, "acc": 0.756, "pcc": 0.230, "pacc": 0.319},
    "tweets-e": {"rc": 0.547, "arc": 0.374},
}
# Moore and Rayson (2017): the three cosines on the test headlines.
POSTER = {
    "svr": (0.6214, 0.5459, 0.6234),
    "slstm": (0.7289, 0.6155, 0.6864),
    "elstm": (0.7320, 0.6198, 0.6924),
}
QUANTIFIED = {"tweets-d": "svm", "tweets-e": "bbtor"}  # the paper's classifier in each
HEADLINE_SYSTEMS = ["baseline", *(name + kind for name in POSTER for kind in ("-paper", ""))]
BEYOND = ["vader", "pretrained", "embedding", "minilm", "roberta", "ensemble"]


def write_tables(results: dict, details: dict) -> None:
    for task in results:
        if task == "headlines":
            _headlines(results[task], details[task])
        elif task in restaurants.METRICS:
            _restaurants(task, results[task], details[task])
        else:
            _tweets(task, results[task], details[task])
    rows = []
    for task, metrics in OFFICIAL_METRICS.items():
        if task in results:
            best, metric = details[task]["best"], metrics[0]
            scores = (results[task][system]["test"][metric] for system in (best, "baseline"))
            rows.append([f"`{task}`", f"`{metric}`", f"`{best}`", *scores])
    header = ["Task", "Metric", "Chosen by validation", "Test", "Baseline"]
    fill("README.md", "results", table(header, rows))
    _decoding(results, details)


def _decoding(results: dict, details: dict) -> None:
    rows = []
    for task in (task for task in OFFICIAL_METRICS if task in details):
        roberta = details[task]["systems"].get("roberta", {})
        if likeliest := roberta.get("test", {}).get("likeliest"):
            metric = OFFICIAL_METRICS[task][0]
            decoded = results[task]["roberta"]["test"][metric]
            rows.append([f"`{task}`", f"`{metric}`", likeliest[metric], decoded])
    fill(PAGE, "decoding", table(["Task", "Metric", "Likeliest label", "Decoded"], rows))


def _name(system: str, details: dict) -> str:
    return f"**`{system}`**" if system == details["best"] else f"`{system}`"


def _tweets(task: str, results: dict, details: dict) -> None:
    def view(name: str) -> dict[str, float]:
        views = {system: splits["cv"] for system, splits in details["systems"].items()}
        return {system: each[name][deciding] for system, each in views.items() if name in each}

    deciding = OFFICIAL_METRICS[task][0]
    results = {system: splits for system, splits in results.items() if system != "best"}
    compared, cv = view("compared"), {s: splits["cv"][deciding] for s, splits in results.items()}
    columns = {
        "Compared": compared,
        "cv": {system: score for system, score in cv.items() if score != compared.get(system)},
        "cv, mixed topics": view("mixed"),
        "cv in the paper": ESULI.get(task, {}),
    }
    for metric in OFFICIAL_METRICS[task]:
        columns[f"test `{metric}`"] = {s: splits["test"][metric] for s, splits in results.items()}
    columns = {name: values for name, values in columns.items() if values}
    shown = [system for system in results if "-" not in system or system == details["best"]]
    rows = [[_name(s, details), *(values.get(s) for values in columns.values())] for s in shown]
    fill(PAGE, task, table(["System", *columns], rows))
    if task in QUANTIFIED:
        _by_model(task, compared, columns[f"test `{deciding}`"])


def _by_model(task: str, compared: dict[str, float], test: dict[str, float]) -> None:
    cells: dict[str, dict[str, str]] = {}
    for system in (system for system in test if system != "baseline"):
        model, _, quantifier = system.rpartition("-")
        row = cells.setdefault(f"`{model or QUANTIFIED[task]}`", {})
        row[f"`{quantifier}`"] = f"{compared[system]:.3f} / {test[system]:.3f}"
    quantifiers = next(iter(cells.values()))
    rows = [[name, *(row[name] for row in cells.values())] for name in quantifiers]
    fill(PAGE, f"{task}-models", table(["Compared / test", *cells], rows))


def _restaurants(task: str, results: dict, details: dict) -> None:
    metrics, rows = restaurants.METRICS[task], []
    for system, views in details["systems"].items():
        test = [results[system]["test"][metric] for metric in metrics]
        rows.append([_name(system, details), views["cv"]["compared"][metrics[0]], *test])
    rows.append(["*The winner*", None, restaurants.WINNER[task], *[None] * len(metrics[1:])])
    fill(PAGE, task, table(["System", "Compared", *(f"test `{m}`" for m in metrics)], rows))


def _headlines(results: dict, details: dict) -> None:
    def cosines(system: str) -> list[float]:
        return [results[system][split]["cosine"] for split in ("cv", "test")]

    metrics, rows = OFFICIAL_METRICS["headlines"], []
    for system in [*HEADLINE_SYSTEMS, *BEYOND]:
        test = [results[system]["test"][metric] for metric in metrics]
        rows.append([_name(system, details), cosines(system)[0], *test])
        if system in POSTER:
            rows.append([f"*The poster's {system.upper()}*", None, *POSTER[system], None, None])
    header = ["System", "cv `cosine`", *(f"test `{metric}`" for metric in metrics)]
    fill(PAGE, "headlines", table(header, rows))

    rows = []
    for system in [*HEADLINE_SYSTEMS[1:], "roberta"]:
        views, seeds = details["systems"][system]["test"], None
        if "seed-mean" in views:
            seeds = "{:.3f} ± {:.3f}".format(
                *(views[v]["cosine"] for v in ("seed-mean", "seed-sd"))
            )
        several = views["several-aspects"]
        rows.append([f"`{system}`", seeds, several["cosine"], several["mae"]])
    header = [
        "System",
        "Single seeds, test `cosine`",
        f"Several companies ({several['rows']} rows), `cosine`",
        "`mae`",
    ]
    fill(PAGE, "headline-details", table(header, rows))

    whole = cosines("svr-paper")
    rows = [
        [f"`{system}`", *(f"{a - b:+.3f}" for a, b in zip(cosines(system), whole, strict=True))]
        for system in results
        if system.startswith("svr-no-")
    ]
    fill(
        PAGE,
        "switches",
        table(["System", "Change in cv `cosine`", "Change in test `cosine`"], rows),
    )

    sources = [s for s in results if s.startswith("slstm-") and s not in HEADLINE_SYSTEMS]
    rows = [[f"`{system}`", *cosines(system)] for system in sources]
    fill(PAGE, "vectors", table(["System", "cv `cosine`", "test `cosine`"], rows))

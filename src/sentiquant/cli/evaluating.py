"""`sentiquant evaluate`."""

import json
import shutil
import sys

import pandas as pd

from sentiquant.analysis.audit.options import recall
from sentiquant.analysis.evaluation.run import Evaluation, HiddenColumnError, evaluate_on
from sentiquant.analysis.evaluation.verdict import speed_in_words, with_interval
from sentiquant.analysis.notes import in_order
from sentiquant.analysis.request import Request
from sentiquant.analysis.scorers.column import column_name
from sentiquant.cli.flags import Flags
from sentiquant.cli.next_steps import to_evaluate_with_its_file, with_a_model
from sentiquant.cli.running import emit, open_source, say_notes
from sentiquant.cli.terminal import print_table
from sentiquant.console import listed, say
from sentiquant.errors import InputError
from sentiquant.loading import NoModelError
from sentiquant.loading_several import open_models
from sentiquant.metrics.agreement import KAPPA, ranking_metrics
from sentiquant.metrics.bootstrap import LEVEL
from sentiquant.metrics.legend import legend

_FIGURES_WIDTH = 65  # the most that a table takes beside the names


def print_evaluation(flags: Flags, file: str, *, as_json: bool) -> None:
    request = Request.of_flags("evaluate", flags)
    evaluation = _evaluate(request, flags, file)
    alone = evaluation.beside_the_baseline
    if as_json:
        further = {"ranking": evaluation.records, "notes": in_order(evaluation.notes)}
        print(json.dumps(alone | evaluation.counts | further))
    elif alone:
        emit([pd.DataFrame(alone).rename_axis("metric").reset_index()], None)
        kappa = ranking_metrics(evaluation.scale)[KAPPA]
        say("\n".join([*legend(alone["model"], evaluation.scale), f"{KAPPA}: {kappa.meaning}."]))
    elif sys.stdout.isatty():
        _print_ranking(evaluation, request.metric)
    else:
        emit([evaluation.ranking], None)
    say_notes(None, evaluation.notes)


def _evaluate(request: Request, flags: Flags, file: str) -> Evaluation:
    source = open_source(request, file)
    try:
        models = open_models(request)
    except NoModelError as error:
        raise InputError(f"{error} Run:\n  {with_a_model(source, request.text)}") from None
    names, columns = [each.description.name for each in models.values()], request.predicted_columns
    if len(columns) > 1:
        names.append(f"the columns {listed(list(map(repr, columns)))}")
    elif columns:
        names.append(column_name(columns[0]))
    say(f"Using {listed(names)}")
    try:
        return evaluate_on(source, request, models)
    except HiddenColumnError as error:
        drawn_with = recall(error.sheet.ids, error.sheet.path) if error.sheet.path else {}
        command = to_evaluate_with_its_file(file, flags, drawn_with)
        raise InputError(f"{error} Run:\n  {command}") from None


def _print_ranking(evaluation: Evaluation, metric: str) -> None:
    """Two narrow tables. A pipe and --json get every figure."""
    ranks, habits = [], []
    for place, name in enumerate(_short_names(evaluation.ranking["scorer"].tolist())):
        row = evaluation.ranking.iloc[place]
        gap = with_interval(row, "gap") + (" *" if row["clearly_behind"] else "") if place else ""
        ranks.append([name, with_interval(row, metric), gap, row["unanswered"]])
        habits.append(
            [
                name,
                with_interval(row, "lean", "+z.2f"),
                row.get("overused"),
                "" if pd.isna(row["labels_saved"]) else f"{row['labels_saved']:z.0%}",
                speed_in_words(row["texts_per_second"]),
            ]
        )
    print_table(["scorer", metric, "behind the first by", "left"], ranks)
    print()
    print_table(["scorer", "lean", "overuses", "saves", "texts/s"], habits)
    unit = "steps" if evaluation.scale.ordered else "the scale's units"
    lines = [
        f"{metric}: {ranking_metrics(evaluation.scale)[metric].meaning}.",
        "left: the rows that it left unanswered.",
        f"lean: its mean answer less the mean label, in {unit}.",
        "overuses: a label that it clearly gives too often.",
        "saves: the part of an audit's labels that it makes unnecessary.",
        f"In brackets are {LEVEL:.0%} intervals. * marks a scorer that is clearly behind.",
    ]
    say("\n".join(["", *lines, ""]))


def _short_names(names: list[str]) -> list[str]:
    """Cut in the middle to fit the terminal, as models' names often differ only at their ends."""
    room = max(shutil.get_terminal_size().columns - _FIGURES_WIDTH, 12)
    start, end = room // 3, room - room // 3 - 1
    short = [name if len(name) <= room else f"{name[:start]}…{name[-end:]}" for name in names]
    return short if len(set(short)) == len(names) else names

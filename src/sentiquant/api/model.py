"""A model or a column of answers, applied to DataFrames."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant.analysis.answers.findings import Findings
from sentiquant.analysis.evaluation.run import evaluate_on
from sentiquant.analysis.notes import Kind, Note, in_order
from sentiquant.analysis.outputs import check_outputs
from sentiquant.analysis.report.answers import answer_to
from sentiquant.analysis.request import Request
from sentiquant.analysis.run import Run
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.column import column_name
from sentiquant.analysis.themes.file import Frame, write_themes
from sentiquant.api.keywords import keywords_of, takes
from sentiquant.files.atomic import atomic
from sentiquant.files.source import InMemory

Columns = str | Sequence[str] | None


class Model:
    """What `load` gives. A trained one looks for its training file's columns unless told others.

    Each method takes the options of the command of its name, as keywords.
    """

    def __init__(self, scorer: Scorer | None, loaded_with: Request | None = None) -> None:
        """A column has no scorer yet, as its scale depends on the frame."""
        self._scorer, self._loaded_with = scorer, loaded_with or Request()

    def __repr__(self) -> str:
        if not self._scorer:
            return f"<sentiquant model: {column_name(self._loaded_with.column)}>"
        described = self._scorer.description
        return f"<sentiquant model: {described.name}, on the scale {described.scale}>"

    @takes(keywords_of("predict"))
    def predict(self, frame: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """The frame's rows, with `prediction`, `p_<label>` for each label, and `status`.

        Given `aspects`, a list of names, there is a row for each name that a text mentions.
        `non_answers` replaces the list of texts that count as blank, such as `N/A`.
        `where` keeps some rows: `"Product=kettle"`, `["Stars!=5"]` or `{"Product": "kettle"}`.
        """
        predictions = self._run("predict", frame, **options).predict()
        rows = pd.concat(predictions.chunks())
        return with_notes(rows, predictions.notes)

    @takes(keywords_of("quantify"))
    def quantify(self, frame: pd.DataFrame, by: Columns = None, **options: Any) -> pd.DataFrame:
        """Each group's `share` of each `label`, or its `mean`, between `low` and `high`.

        `audit` is a sheet from `Model.audit` with labels in it, or a list of them. `audit_column`
        instead names a column that is filled in for rows that you chose at random. The result's
        `attrs["notes"]` say what the intervals rest on, and `attrs["labels_needed"]` how many more
        labels would narrow them to `width`.
        The rows are taken as a sample, unless `census` is set. `weight` and `respondent` name a
        survey's columns. With groups and dates, `attrs["change"]` splits a change in all rows.
        `sample` scores only so many random rows of each group and period.
        `measure` gives one number a group: `mean`, `net`, `nps`, or a label's share. `combine`
        joins labels, as in `{"unhappy": [1, 2]}`.
        `report` is an HTML file to write as well.
        """
        request, findings = self._estimate("quantify", frame, by=by, **options)
        if request.report:
            from sentiquant.analysis.report.page import report_page  # slow to import

            with atomic(Path(request.report)) as draft:
                draft.write_text(report_page(findings, request.title, "the table"), "utf-8")
        table, notes = _answered(request, findings)
        if advice := findings.result.breakdown().advice:
            table.attrs["labels_needed"] = advice.labels_needed
        return with_notes(table, notes)

    @takes(keywords_of("compare"))
    def compare(self, frame: pd.DataFrame, by: Columns = None, **options: Any) -> pd.DataFrame:
        """For a `pair` of groups, or every pair: `a`, `b`, `difference`, `low`, `high`, `differs`.

        The `measure` is `net` by default. With `themes`, each theme's figures are compared.
        """
        table, notes = _answered(*self._estimate("compare", frame, by=by, **options))
        return with_notes(table, notes)

    @takes(keywords_of("themes"))
    def themes(self, frame: pd.DataFrame, by: Columns = None, **options: Any) -> pd.DataFrame:
        """Each group's themes, with their `share`, measure, `praise`, `complaint` and `texts`.

        `themes` are your own: a file, a list of names, or each name's phrases, as in the result's
        `attrs["themes"]`. An `audit` that was drawn with them corrects the figures.
        With `explain` or a `pair`, the result is instead the parts of a change or a gap.
        """
        request, findings = self._estimate("themes", frame, by=by, **options)
        table, notes = _answered(request, findings)
        assert findings.result.by_theme
        themes = findings.result.by_theme.counting.themes
        table.attrs["themes"] = themes.phrases
        if request.save:
            write_themes(themes, Path(request.save))
        return with_notes(table, notes)

    @takes(keywords_of("themes"))
    def with_themes(
        self, frame: pd.DataFrame, themes: Frame | None = None, **options: Any
    ) -> pd.DataFrame:
        """The frame's rows, each with its main `theme`, and its label in each `theme: NAME`."""
        return pd.concat(self._run("themes", frame, themes=themes, **options).rows_with_themes())

    @takes(keywords_of("audit"))
    def audit(self, frame: pd.DataFrame, by: Columns = None, **options: Any) -> pd.DataFrame:
        """A random sample of the frame's rows, with an `audit_id` and a `label` to fill in.

        With `after`, it is of the rows that are newer than those sheets. A `total` is spread evenly
        over the groups or, if the `focus` is `"overall"`, by their sizes.
        """
        drawn = self._run("audit", frame, by=by, **options).draw()
        return with_notes(drawn.sheet, drawn.notes)

    @takes(keywords_of("evaluate"), "missing")
    def evaluate(self, frame: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """A row for `model` and one for any `baseline`, with a column for each metric.

        `attrs["ranking"]` has the intervals and further figures, as `sentiquant.evaluate` does.
        """
        request = self._request("evaluate", frame, **options)
        if self._scorer:
            evaluation = evaluate_on(InMemory(frame), request, {"model": self._scorer})
        else:
            request = replace(request, predicted_columns=[str(request.column)])
            evaluation = evaluate_on(InMemory(frame), request, {})
        table = pd.DataFrame.from_dict(evaluation.beside_the_baseline, "index")
        table.attrs["ranking"] = evaluation.records
        return with_notes(table, evaluation.notes)

    def _request(self, command: str, frame: pd.DataFrame, **options: Any) -> Request:
        require_a_frame(frame)
        request = replace(self._loaded_with, command=command, **options)
        check_outputs(request)
        return request

    def _run(self, command: str, frame: pd.DataFrame, **options: Any) -> Run:
        return Run(self._request(command, frame, **options), InMemory(frame), self._scorer)

    def _estimate(
        self, command: str, frame: pd.DataFrame, **given: Any
    ) -> tuple[Request, Findings]:
        run = self._run(command, frame, **given)
        return run.request, Findings(run.estimate())


def require_a_frame(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")


def _answered(request: Request, findings: Findings) -> tuple[pd.DataFrame, list[Note]]:
    answer = answer_to(request, findings)
    if answer.parts:
        answer.table.attrs["change"] = answer.parts.as_record()
    return answer.table, answer.notes


def with_notes(table: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    for doubt in Kind.DOUBT.texts(notes):
        warnings.warn(doubt, stacklevel=4)  # past the method and its wrapper, to the user's line
    if notes:
        table.attrs["notes"] = in_order(notes)
    return table

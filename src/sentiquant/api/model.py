"""A model or a column of answers, applied to DataFrames."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from sentiquant.analysis.answers.comparison import check_comparable
from sentiquant.analysis.answers.evaluation import LabelledColumns, evaluate
from sentiquant.analysis.answers.predictions import predict
from sentiquant.analysis.answers.result import Result
from sentiquant.analysis.audit.audited import chosen_audit
from sentiquant.analysis.audit.drawing import draw_sheet
from sentiquant.analysis.audit.lottery import Focus, Lottery
from sentiquant.analysis.audit.sheet import LABEL, sheet_in
from sentiquant.analysis.outputs import check_output, check_report_output
from sentiquant.analysis.report.answers import (
    Answer,
    comparison_answer,
    shares_answer,
    themes_answer,
)
from sentiquant.analysis.run import estimate_shares
from sentiquant.analysis.scan.forecast import SAMPLE_ADVICE, forecast
from sentiquant.analysis.scan.grouping import Grouping
from sentiquant.analysis.scan.periods import BadDates
from sentiquant.analysis.scan.sampling import Sampling
from sentiquant.analysis.scan.theme_sample import (
    COUNT,
    OwnThemes,
    ThemeChoice,
    own_themes,
    require_texts,
    themes_for_a_report,
)
from sentiquant.analysis.scan.theme_totals import with_themes
from sentiquant.analysis.scan.views import Combined, Measuring
from sentiquant.analysis.scan.workers import ALONE
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.themes.file import write_themes
from sentiquant.api.arguments import (
    Conditions,
    Options,
    Sheets,
    codes_of,
    conditions_of,
    list_of,
    pair_of,
    reader_of,
    sheets_of,
    table_of,
)
from sentiquant.data.placeholders import Placeholders
from sentiquant.files.atomic import atomic
from sentiquant.files.dates import Period
from sentiquant.files.source import InMemory
from sentiquant.inference.estimate import LEVEL, WIDTH
from sentiquant.loading import Choice, Opened
from sentiquant.scales import Label


class Model:
    """What `load` gives. A trained one looks for its training file's columns unless told others."""

    def __init__(
        self,
        scorer: Scorer | Choice,
        description: str,
        notes: Sequence[str] = (),
        missing: Sequence[Label] = (),
        cache: bool = True,
    ) -> None:
        """A column stays a `Choice`, as what it holds depends on the frame."""
        self._scorer, self._description, self._notes = scorer, description, notes
        self._missing, self._cache = missing, cache

    def __repr__(self) -> str:
        scale = "" if isinstance(self._scorer, Choice) else f", on the scale {self._scorer.scale}"
        return f"<sentiquant model: {self._description}{scale}>"

    def predict(
        self,
        frame: pd.DataFrame,
        *,
        text: str | None = None,
        aspect: str | None = None,
        aspects: Iterable[str] | None = None,
        explain: bool = False,
        non_answers: Iterable[str] | None = None,
        where: Conditions | None = None,
    ) -> pd.DataFrame:
        """The frame's rows, with `prediction`, `p_<label>` for each label, and `status`.

        Given `aspects`, a list of names, there is a row for each name that a text mentions.
        `non_answers` replaces the list of texts that count as blank, such as `N/A`.
        `where` keeps some rows: `"Product=kettle"`, `["Stars!=5"]` or `{"Product": "kettle"}`.
        """
        table = table_of(frame)
        scorer, _, about_scorer = self._open(table)
        reader = reader_of(scorer, text, aspect, aspects, non_answers, where)
        about_part = reader.check_where(table)
        forecast(
            table, reader.needed_columns(), reader.rows_to_answer, scorer, ALONE, SAMPLE_ADVICE
        )
        answers, tally = predict(frame, scorer, reader, explain=explain)
        if notes := [*about_scorer, *reader.notes(tally), *about_part]:
            answers.attrs["notes"] = notes
        return answers

    def quantify(
        self,
        frame: pd.DataFrame,
        by: str | Sequence[str] | None = None,
        *,
        date: str | None = None,
        every: Period | None = None,
        date_format: str | None = None,
        text: str | None = None,
        aspect: str | None = None,
        aspects: Iterable[str] | None = None,
        level: float = LEVEL,
        audit: Sheets | None = None,
        width: float = WIDTH,
        bad_dates: BadDates = "stop",
        non_answers: Iterable[str] | None = None,
        sample: int | None = None,
        seed: int = 0,
        where: Conditions | None = None,
        audit_column: str | None = None,
        measure: str | None = None,
        combine: str | Combined = (),
        report: str | Path | None = None,
        title: str | None = None,
        examples: int = 5,
        themes: OwnThemes | None = None,
        encoder: str | None = None,
    ) -> pd.DataFrame:
        """Each group's `share` of each `label`, or its `mean`, between `low` and `high`.

        `audit` is a sheet from `Model.audit` with labels in it, or a list of them. `audit_column`
        instead names a column that is filled in for rows that you chose at random. The result's
        `attrs["notes"]` say what the intervals rest on, and `attrs["labels_needed"]` how many more
        labels would narrow them to `width`.
        `sample` scores only so many random rows of each group and period.
        `measure` gives one number a group: `mean`, `net`, or a label's share. `combine` joins
        labels, as in `{"unhappy": [1, 2]}`.
        `report` is an HTML file to write as well, and the arguments after it are for that.
        """
        check_report_output(report)
        choice = themes_for_a_report(report, title, themes, encoder, examples, cache=self._cache)
        options = Options(
            date=date,
            every=every,
            date_format=date_format,
            text=text,
            aspect=aspect,
            aspects=aspects,
            level=level,
            audit=audit,
            width=width,
            bad_dates=bad_dates,
            non_answers=non_answers,
            sample=sample,
            seed=seed,
            where=where,
            audit_column=audit_column,
            measure=measure,
            combine=combine,
        )
        with atomic(Path(report)) if report else nullcontext() as draft:
            result, opened = self._estimate(
                frame, by, options, choice, examples if report else 0, ranks_groups=bool(report)
            )
            if draft:
                from sentiquant.analysis.report.page import (
                    shares_report,  # its libraries are slow to load
                )

                page = shares_report(result, title, "the table", opened.description, opened.notes)
                draft.write_text(page, encoding="utf-8")
        shares = _with_notes(shares_answer(result), result, opened)
        if audit is not None or audit_column:
            shares.attrs["labels_needed"] = result.breakdown().labels_needed
        return shares

    def compare(
        self,
        frame: pd.DataFrame,
        by: str | Sequence[str] | None = None,
        *,
        pair: Sequence[object] = (),
        **options: Any,
    ) -> pd.DataFrame:
        """For two groups or for every pair: `a`, `b`, `difference`, `low`, `high` and `differs`.

        The `options` are those of `quantify`, less its report's. The `measure` is `net` by default.
        """
        asked = Options(**options)
        check_comparable(pair_of(pair), has_groups=bool(by or asked.date or asked.aspects))
        result, opened = self._estimate(frame, by, asked, ranks_groups=True)
        return _with_notes(comparison_answer(result, pair_of(pair)), result, opened)

    def themes(
        self,
        frame: pd.DataFrame,
        by: str | Sequence[str] | None = None,
        *,
        themes: OwnThemes | None = None,
        count: int = COUNT,
        encoder: str | None = None,
        save: str | Path | None = None,
        explain: bool = False,
        pair: Sequence[object] = (),
        **options: Any,
    ) -> pd.DataFrame:
        """Each group's themes, with their `share`, measure, `pull` and typical `texts`.

        `themes` are your own: a file, or each name's phrases, as in the result's `attrs["themes"]`.
        With `explain` or a `pair`, the result is instead the parts of a change or a gap.
        The `options` are as for `compare`.
        """
        asked = Options(**options)
        if explain or pair_of(pair):
            check_comparable(pair_of(pair), has_groups=bool(by or asked.date or asked.aspects))
        check_output(save)
        choice = ThemeChoice.of(themes, count=count, encoder=encoder, cache=self._cache)
        result, opened = self._estimate(frame, by, asked, choice, ranks_groups=True)
        table = _with_notes(themes_answer(result, pair_of(pair), in_parts=explain), result, opened)
        table.attrs["themes"] = result.themes.phrases
        if save:
            write_themes(result.themes, Path(save))
        return table

    def with_themes(
        self,
        frame: pd.DataFrame,
        themes: OwnThemes,
        *,
        text: str | None = None,
        non_answers: Iterable[str] | None = None,
    ) -> pd.DataFrame:
        """The frame's rows, each with its `theme`."""
        scorer = self._open(table_of(frame)).scorer
        reader = reader_of(scorer, text, None, None, non_answers, None)
        require_texts(reader)
        return with_themes(frame, reader, own_themes(themes))

    def audit(
        self,
        frame: pd.DataFrame,
        by: str | Sequence[str] | None = None,
        *,
        per_group: int | None = None,
        total: int | None = None,
        seed: int = 0,
        text: str | None = None,
        aspect: str | None = None,
        aspects: Iterable[str] | None = None,
        non_answers: Iterable[str] | None = None,
        where: Conditions | None = None,
        after: Sheets | None = None,
        focus: Focus = "groups",
    ) -> pd.DataFrame:
        """A random sample of the frame's rows, with an `audit_id` and a `label` to fill in.

        With `after`, it is of the rows that are newer than those sheets. A `total` is spread evenly
        over the groups or, if the `focus` is `"overall"`, by their sizes.
        """
        scorer, predicted = None, None
        if isinstance(self._scorer, Choice):
            predicted, scale = self._scorer.column, self._scorer.asked_scale
        else:
            scorer, scale = self._scorer, self._scorer.scale
        drawn = draw_sheet(
            table_of(frame),
            scorer,
            reader_of(scorer, text, aspect, aspects, non_answers, where),
            list_of(by) or [],
            Lottery(per_group, total, seed, focus),
            after=sheets_of(after),
            predicted=predicted,
            scale=scale,
        )
        return drawn.sheet

    def evaluate(
        self,
        frame: pd.DataFrame,
        *,
        text: str | None = None,
        label: str | None = None,
        aspect: str | None = None,
        group: str | None = None,
        non_answers: Iterable[str] | None = None,
        missing: Label | Sequence[Label] = (),
        where: Conditions | None = None,
    ) -> pd.DataFrame:
        """A row for `model` and one for any `baseline`, with a column for each metric."""
        table = table_of(frame)
        scorer = self._open(table).scorer
        placeholders = Placeholders(list_of(non_answers), codes_of(missing))
        if sheet := sheet_in(frame):
            label = label or LABEL
            placeholders = placeholders.with_missing(sheet.codes_on(scorer.scale))
        columns = LabelledColumns.of(scorer, text=text, label=label, aspect=aspect, group=group)
        metrics, counts = evaluate(table, scorer, columns, placeholders, conditions_of(where))
        if unanswered := counts.get("no_answer"):
            warnings.warn(
                f"{unanswered:,} rows with no label in the column were set aside.", stacklevel=2
            )
        if unreadable := counts.get("unreadable"):
            warnings.warn(
                f"{unreadable:,} texts that the model can't read were set aside.", stacklevel=2
            )
        if counts["trained_on"]:
            warnings.warn(
                f"The model trained on {counts['trained_on']:,} of these rows, which flatters it.",
                stacklevel=2,
            )
        return pd.DataFrame.from_dict(metrics, orient="index")

    def _estimate(
        self,
        frame: pd.DataFrame,
        by: str | Sequence[str] | None,
        asked: Options,
        theme_choice: ThemeChoice | None = None,
        examples_a_label: int = 0,
        *,
        ranks_groups: bool,
    ) -> tuple[Result, Opened]:
        table = table_of(frame)
        opened = self._open(table)
        scorer = opened.scorer
        combine = [asked.combine] if isinstance(asked.combine, str) else asked.combine
        result = estimate_shares(
            table,
            scorer,
            reader_of(
                scorer, asked.text, asked.aspect, asked.aspects, asked.non_answers, asked.where
            ),
            Grouping(
                list_of(by) or [], asked.date, asked.every, asked.date_format, asked.bad_dates
            ),
            level=asked.level,
            audit=chosen_audit(
                sheets_of(asked.audit), asked.audit_column, asked.width, self._missing
            ),
            sampling=None if asked.sample is None else Sampling(asked.sample, asked.seed),
            measuring=Measuring(asked.measure, combine or (), ranks_groups),
            theme_choice=theme_choice,
            examples_a_label=examples_a_label,
        )
        return result, opened

    def _open(self, table: InMemory) -> Opened:
        if isinstance(self._scorer, Choice):
            return self._scorer.open(table)
        return Opened(self._scorer, self._description, self._notes)


def _with_notes(answer: Answer, result: Result, opened: Opened) -> pd.DataFrame:
    if result.warning:
        warnings.warn(result.warning, stacklevel=3)
    answer.table.attrs["notes"] = [*opened.notes, *answer.notes, *filter(None, [result.warning])]
    return answer.table

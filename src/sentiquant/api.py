"""The Python API."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeAlias

import pandas as pd

from sentiquant.analysis.evaluation import LabelledColumns, evaluate
from sentiquant.analysis.forecast import SAMPLE_ADVICE, forecast
from sentiquant.analysis.grouping import Grouping
from sentiquant.analysis.periods import BadDates
from sentiquant.analysis.predictions import predict
from sentiquant.analysis.reader import Reader
from sentiquant.analysis.sampling import Sampling
from sentiquant.analysis.scorer import Scorer
from sentiquant.analysis.shares import estimate_shares
from sentiquant.analysis.spread import ALONE
from sentiquant.audit import sheet
from sentiquant.audit.audited import chosen_audit
from sentiquant.audit.drawing import draw_sheet
from sentiquant.audit.lottery import Focus, Lottery
from sentiquant.audit.sheet import Sheet
from sentiquant.data.placeholders import Placeholders
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.dates import Period
from sentiquant.files.places import Place
from sentiquant.files.source import InMemory
from sentiquant.files.writing import write_table
from sentiquant.loading import Choice, NoModelError, Opened
from sentiquant.quantify.estimates import LEVEL, WIDTH
from sentiquant.scales import Label
from sentiquant.text.encoders.transformer import Precision

Sheets: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame]
# As `--where` spells them, or each column's wanted value or values.
Conditions: TypeAlias = str | Sequence[str] | Mapping[str, Any]


def load(
    model: str | Path | None = None,
    *,
    predicted: str | None = None,
    label: str | None = None,
    scale: str | Sequence[Label] | None = None,
    missing: Label | Sequence[Label] = (),
    precision: Precision | None = None,
    allow_pickle: bool = False,
    cache: bool = True,
) -> "Model":
    """Load `off-the-shelf`, `hf:ORG/NAME` or `hf:FOLDER`, or a trained `NAME`, `NAME@alias`,
    `NAME/3` or folder; by default, the workspace's champion.

    In place of a model, name a column of each frame: `predicted` holds answers such as an LLM's,
    and `label` true labels. `scale` is your own labels in order, or a range such as `"-1..1"`.
    """
    choice = Choice(
        model=model,
        predicted=predicted,
        label=label,
        scale=scale,
        missing=_codes(missing),
        precision=precision,
        allow_pickle=allow_pickle,
        cache=cache,
    )
    if choice.column:
        return Model(choice, f"the column {choice.column!r}", missing=choice.missing)
    try:
        return Model(*choice.open_model(), missing=choice.missing)
    except NoModelError as error:
        raise InputError(f'{error} Run: sentiquant.load("off-the-shelf")') from None


def audit_sheet(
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
    predicted: str | None = None,
    where: Conditions | None = None,
    after: Sheets | None = None,
    focus: Focus = "groups",
) -> pd.DataFrame:
    """As `Model.audit`, with no model. The sheet leaves out the column `predicted`."""
    reader = _reader(None, text, aspect, aspects, non_answers, where)
    lottery, groups = Lottery(per_group, total, seed, focus), _listed(by) or []
    return draw_sheet(
        _table(frame), None, reader, groups, lottery, after=_sheets(after), predicted=predicted
    ).sheet


def init(
    folder: str | Path,
    data: pd.DataFrame | str | Path,
    *,
    text: str | None = None,
    label: str | None = None,
    aspect: str | None = None,
    group: str | None = None,
    scale: str | Sequence[Label] | None = None,
    model: str | Path | None = None,
    allow_pickle: bool = False,
    budget: Literal["quick", "standard", "best"] = "quick",
    non_answers: Iterable[str] | None = None,
    missing: Label | Sequence[Label] = (),
) -> list[str]:
    """Make a workspace for `dvc repro`, and return what was understood, a line at a time.

    A filled-in audit sheet needs no column named. `model`, as `load` takes it, becomes the
    experiment `start`, which the trained ones have to beat.
    """
    from sentiquant.scaffold.beginning import Beginning  # it imports what training needs

    with TemporaryDirectory() as scratch:
        if isinstance(data, pd.DataFrame):
            place = replace(Place.of(Path(scratch, "frame.jsonl")), name="frame.jsonl")
            write_table([data.apply(as_text)], Path(place.path))
        else:
            place = Place.of(data).rereadable()
        return Beginning(
            data=place,
            columns={"text": text, "label": label, "aspect": aspect, "group": group},
            scale=scale,
            placeholders=Placeholders(_listed(non_answers), _codes(missing)),
            model=model,
            allow_pickle=allow_pickle,
            budget=budget,
        ).make_workspace(Path(folder))


class Model:
    """What `load` gives. A trained one looks for its training file's columns unless told others."""

    def __init__(
        self,
        scorer: Scorer | Choice,
        description: str,
        notes: Sequence[str] = (),
        missing: Sequence[Label] = (),
    ) -> None:
        """A column stays a `Choice`, as what it holds depends on the frame."""
        self._scorer, self._description, self._notes = scorer, description, notes
        self._missing = missing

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
        table = _table(frame)
        scorer, _, about_scorer = self._open(table)
        reader = _reader(scorer, text, aspect, aspects, non_answers, where)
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
    ) -> pd.DataFrame:
        """Each group's `share` of each `label`, or its `mean`, between `low` and `high`.

        `audit` is a sheet from `Model.audit` with labels in it, or a list of them. `audit_column`
        instead names a column that is filled in for rows that you chose at random. The result's
        `attrs["notes"]` say what the intervals rest on, and `attrs["labels_needed"]` how many more
        labels would narrow them to `width`.
        `sample` scores only so many random rows of each group and period.
        """
        table = _table(frame)
        scorer, _, about_scorer = self._open(table)
        result = estimate_shares(
            table,
            scorer,
            _reader(scorer, text, aspect, aspects, non_answers, where),
            Grouping(_listed(by) or [], date, every, date_format, bad_dates),
            level=level,
            audit=chosen_audit(_sheets(audit), audit_column, width, self._missing),
            sampling=None if sample is None else Sampling(sample, seed),
        )
        if result.warning:
            warnings.warn(result.warning, stacklevel=2)
        shares = result.table()
        shares.attrs["notes"] = [*about_scorer, *result.notes, *filter(None, [result.warning])]
        if audit is not None or audit_column:
            shares.attrs["labels_needed"] = result.breakdown().labels_needed
        return shares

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
            predicted = self._scorer.column
        else:
            scorer = self._scorer
        drawn = draw_sheet(
            _table(frame),
            scorer,
            _reader(scorer, text, aspect, aspects, non_answers, where),
            _listed(by) or [],
            Lottery(per_group, total, seed, focus),
            after=_sheets(after),
            predicted=predicted,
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
        table = _table(frame)
        scorer = self._open(table).scorer
        placeholders = Placeholders(_listed(non_answers), _codes(missing))
        if sheet.is_sheet(frame):
            label = label or sheet.LABEL
            placeholders = placeholders.with_missing(sheet.cant_tell_codes(scorer.scale))
        columns = LabelledColumns.of(scorer, text=text, label=label, aspect=aspect, group=group)
        metrics, counts = evaluate(table, scorer, columns, placeholders, _conditions(where))
        if unanswered := counts.get("no_answer"):
            warnings.warn(
                f"{unanswered:,} rows with no label in the column were set aside.", stacklevel=2
            )
        if counts["trained_on"]:
            warnings.warn(
                f"The model trained on {counts['trained_on']:,} of these rows, which flatters it.",
                stacklevel=2,
            )
        return pd.DataFrame.from_dict(metrics, orient="index")

    def _open(self, table: InMemory) -> Opened:
        if isinstance(self._scorer, Choice):
            return self._scorer.open(table)
        return Opened(self._scorer, self._description, self._notes)


def _reader(
    scorer: Scorer | None,
    text: str | None,
    aspect: str | None,
    aspects: Iterable[str] | None,
    non_answers: Iterable[str] | None,
    where: Conditions | None,
) -> Reader:
    names, conditions = _listed(aspects), _conditions(where)
    reader = Reader.of(scorer, text, aspect, names, _listed(non_answers), conditions)
    if reader.names and (warning := reader.names.warning()):
        warnings.warn(warning, stacklevel=3)
    return reader


def _conditions(where: Conditions | None) -> list[str] | None:
    if not isinstance(where, Mapping):
        return _listed(where)
    conditions = []
    for column, wanted in where.items():
        values = pd.Series(list(wanted) if pd.api.types.is_list_like(wanted) else [wanted])
        if values.empty:
            raise InputError(f"`where` lists no value for {column!r}.")
        conditions += [f"{column}={value}" for value in as_text(values)]
    return conditions


def _sheets(sheets: Sheets | None) -> list[Sheet]:
    if sheets is None:
        return []
    if not isinstance(sheets, list | tuple):
        return [Sheet(_checked(sheets), "the audit")]
    return [Sheet(_checked(each), f"sheet {number}") for number, each in enumerate(sheets, 1)]


def _codes(missing: Label | Sequence[Label]) -> Sequence[Label]:
    return [missing] if isinstance(missing, Label) else missing


def _table(frame: pd.DataFrame) -> InMemory:
    return InMemory(_checked(frame))


def _listed(names: str | Iterable[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else list(names)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    return frame

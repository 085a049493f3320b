"""What a user asks of a file. Every option is declared here, and nowhere else.

A field gives the flag and its help, the Python keyword, the options that a sheet remembers, and
the commands that are suggested next. This module imports no slow library, so `--help` is instant.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date as Day
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

from sentiquant.analysis.option import Option, Panel, declared_options
from sentiquant.errors import InputError

LEVEL = 0.9  # how often an interval should hold
WIDTH = 0.1  # how wide an audit's intervals should be
LABELS_FOR_THEMES = 200  # how many a first audit of themes is advised to have
LLM_PREFIX = "llm:"

# The commands that take an option.
_ESTIMATES = {"quantify", "compare", "themes"}
_INTERVALS = _ESTIMATES | {"label"}  # the labelling page shows how wide they are
_SCORES = _INTERVALS | {"predict", "evaluate"}
_ALL = _SCORES | {"audit"}

SCORER = Panel("What gives the answers", _SCORES)  # in Python, the options of `load`
_FILE = Panel("Reading the file", _ALL)
_GROUPS = Panel("Groups and periods", _INTERVALS)
_SURVEY = Panel("What the rows stand for", _INTERVALS | {"audit"})
_FIGURES = Panel("Figures", _ESTIMATES)
_AUDIT = Panel("Correcting by an audit", _INTERVALS)
_DRAW = Panel("Drawing the sheet", {"audit"})
_THEMES = Panel("Themes", _ESTIMATES)
_REPORT = Panel("Report", {"quantify"})
_OUTPUT = Panel("Output", {"themes"}, pasted=False)
_SAMPLE = Panel("Speed", _INTERVALS)
_WORKERS = Panel("Speed", _ESTIMATES | {"predict"}, pasted=False)

# Types on the command line, where Python takes more.
_TEXT, _TEXTS = str | None, list[str] | None
_PATH, _PATHS = Path | None, list[Path] | None
_Label = str | int | float


@dataclass(frozen=True, kw_only=True)
class Request:
    command: str = "quantify"

    model: str | Path | None = SCORER.option(
        "off-the-shelf, hf:ORG/NAME, hf:FOLDER or llm:NAME; or a trained NAME, NAME@alias, NAME/3 "
        "or folder. Default: the champion.",
        commands=_ALL - {"evaluate"},
        flag_type=_TEXT,
    )
    predicted: str | None = SCORER.option(
        "In place of a model, a column of answers, such as an LLM's.",
        commands=_ALL - {"evaluate"},
    )
    models: Sequence[str | Path] = SCORER.option(
        "A model, as `quantify` takes it. Can repeat. Default: the champion.",
        name="model",
        default=(),
        commands={"evaluate"},
        flag_type=_TEXTS,
    )
    predicted_columns: Sequence[str] = SCORER.option(
        "A column of answers, such as an LLM's. Can repeat, and can go with --model.",
        name="predicted",
        default=(),
        commands={"evaluate"},
        flag_type=_TEXTS,
    )
    label: str | None = SCORER.option("Or a column of true labels.", commands=_ESTIMATES)
    scale: str | Sequence[_Label] | None = SCORER.option(
        'The labels from worst to best, as in "bad,ok,good", or a range: --scale=-1..1',
        commands=_ALL,
        flag_type=_TEXT,
    )
    missing: Sequence[_Label] = SCORER.option(
        "A label that stands for no label, such as 99. Can repeat.",
        default=(),
        commands=_SCORES - {"predict"},
        flag_type=_TEXTS,
        commas=True,
    )
    precision: Literal["float32", "int8"] | None = SCORER.option(
        "For off-the-shelf or hf:. int8 is faster on a CPU, and nearly as accurate."
    )
    allow_pickle: bool = SCORER.option("Let hf: load a pytorch_model.bin.", default=False)
    instructions: str | Path | None = SCORER.option(
        "For llm:. A text file with your guidelines for labelling.", flag_type=_PATH
    )
    token_limit: int = SCORER.option("For llm:. The most tokens to use.", default=5_000_000)
    concurrency: int = SCORER.option("For llm:. How many requests run at once.", default=32)
    no_cache: bool = SCORER.option(
        "Neither read nor keep slow models' scores.", default=False, in_python=False
    )

    text: str | None = _FILE.option("The column with the texts.")
    truth: str | None = _FILE.option(
        "The column with the true labels.", name="label", commands={"evaluate"}
    )
    aspect: str | None = _FILE.option("The column with what each text is about.")
    aspects: Path | Iterable[str] | None = _FILE.option(
        "A file of names, one a line, with aliases after |. Each mention becomes a row.",
        flag_type=_PATH,
    )
    where: Sequence[str] | Mapping[str, Any] | None = _FILE.option(
        "Only rows with COLUMN=VALUE or COLUMN!=VALUE. Can repeat.", flag_type=_TEXTS
    )
    encoding: str = _FILE.option(
        "The text file's encoding, such as cp1252 or utf-16.", default="utf-8", in_python=False
    )
    non_answers: Sequence[str] | None = _FILE.option(
        'Texts that count as blank, such as "N/A,-", or "" for none. Default: the usual ones.',
        flag_type=_TEXT,
        commas=True,
    )

    by: Sequence[str] = _GROUPS.option(
        "A column to group by. Can repeat.",
        default=(),
        commands=_INTERVALS | {"audit"},
        flag_type=_TEXTS,
    )
    group: str | None = _GROUPS.option("The column with each row's group.", commands={"evaluate"})
    date: str | None = _GROUPS.option("The column with the dates.")
    every: Literal["day", "week", "month", "quarter", "year"] | None = _GROUPS.option(
        "The length of a period."
    )
    split_at: str | Day | None = _GROUPS.option(
        "Or two periods: before this day, and from it on.", flag_type=_TEXT
    )
    date_format: str | None = _GROUPS.option("Such as %d/%m/%Y, or unix, unix-ms or excel.")
    bad_dates: Literal["stop", "skip"] = _GROUPS.option(
        "skip counts a row as undated if its date can't be read.", default="stop"
    )
    pair: Sequence[object] = _GROUPS.option(
        "A group or a period to compare. Give it twice.",
        default=(),
        commands={"compare", "themes"},
        flag_type=_TEXTS,
    )

    weight: str | None = _SURVEY.option("The column with each row's survey weight.")
    respondent: str | None = _SURVEY.option(
        "The column that names the person or household, if some have several rows."
    )
    census: bool = _SURVEY.option(
        "Give intervals for the file's own rows. By default they are taken as a sample.",
        default=False,
        commands=_INTERVALS,
    )

    measure: str | None = _FIGURES.option("One number a group: mean, net, nps, or a label's share.")
    combine: Sequence[str] | Mapping[str, Sequence[_Label]] = _FIGURES.option(
        "Join labels, as in unhappy=1,2. Can repeat.", default=(), flag_type=_TEXTS
    )
    metric: str = _FIGURES.option(
        "What ranks the scorers: kappa, or a metric of rows such as accuracy or mae.",
        default="kappa",
        commands={"evaluate"},
    )
    level: float = _FIGURES.option(
        "How often an interval should hold.", default=LEVEL, commands=_INTERVALS
    )

    audit: Sequence[Any] | None = _AUDIT.option(  # files or DataFrames
        "A sheet from `audit`, with labels. Can repeat.",
        commands=_INTERVALS | {"evaluate"},
        flag_type=_PATHS,
    )
    audit_column: str | None = _AUDIT.option(
        "Or a column with labels for rows that you chose at random.", commands=_ESTIMATES
    )
    width: float = _AUDIT.option("Count the labels needed for intervals this wide.", default=WIDTH)

    per_group: int | None = _DRAW.option("Rows to draw from each group.")
    total: int | None = _DRAW.option("Or rows in all, spread over the groups.")
    focus: Literal["groups", "overall"] = _DRAW.option(
        "groups spreads --total evenly, and overall by the groups' sizes.", default="groups"
    )
    after: Sequence[Any] | None = _DRAW.option(
        "Draw only rows that are newer than this sheet. Can repeat.", flag_type=_PATHS
    )
    extend: Any = _DRAW.option(  # a file or a DataFrame
        "Begin with this smaller sheet's rows, and take over its labels.", flag_type=_PATH
    )
    sheet_seed: int = _DRAW.option("Another seed draws other rows.", name="seed", default=0)

    themes: str | Path | Mapping[str, Sequence[str]] | Sequence[str] | None = _THEMES.option(
        "Your own themes, one a line: a name, and perhaps a colon and phrases or a description.",
        commands=_ESTIMATES | {"audit"},
        flag_type=_PATH,
    )
    theme_column: Sequence[str] = _THEMES.option(
        "A column that has the themes already. Can repeat, and * stands for any letters.",
        default=(),
        commands=_ESTIMATES | {"audit"},
        flag_type=_TEXTS,
    )
    count: int = _THEMES.option("The most themes to find.", default=12, commands={"themes"})
    encoder: str | None = _THEMES.option("The encoder that knows what words mean, or none.")
    explain_by_themes: bool = _THEMES.option(
        "Split the clearest change or gap among the themes.",
        name="explain",
        default=False,
        commands={"themes"},
    )

    report: str | Path | None = _REPORT.option("Also write an HTML report.", flag_type=_PATH)
    title: str | None = _REPORT.option("The report's title.")
    examples: int = _REPORT.option(
        "How many complaints it quotes for each group, and as much praise. 0 quotes no text.",
        default=5,
    )

    output: str | None = _OUTPUT.option(  # not a `Path`, which would spoil s3://bucket/name
        "Write the table to this file. `predict` can write it in parts to FOLDER/.",
        commands=_ESTIMATES | {"predict", "audit"},
        short_flag="-o",
        in_python=False,
    )
    explain_by_words: bool = _OUTPUT.option(
        "Add the words behind each answer.", name="explain", default=False, commands={"predict"}
    )
    save: str | Path | None = _OUTPUT.option("Write the themes, for --themes.", flag_type=_PATH)
    rows: str | None = _OUTPUT.option("Write each row with its themes.", in_python=False)

    sample: int | None = _SAMPLE.option("Score only so many random rows of each group and period.")
    sample_seed: int = _SAMPLE.option(
        "Another seed samples other rows.", name="seed", default=0, commands=_ESTIMATES
    )
    workers: int | None = _WORKERS.option("Use this many local processes.", in_python=False)
    scheduler: str | None = _WORKERS.option("Or the Dask cluster at this address.", in_python=False)

    def __post_init__(self) -> None:
        for each in declared_options(Request):
            object.__setattr__(self, each.field, each.checked(getattr(self, each.field)))
        audits_themes = self.command != "quantify" and self.needs_themes and self.is_audited
        if audits_themes and self.label and not self.predicted:
            # A text's stars are only a guess at its sentiment toward a theme.
            object.__setattr__(self, "predicted", self.label)
            object.__setattr__(self, "label", None)
        self._check_numbers()
        self._check_combinations()

    @classmethod
    def of_flags(cls, command: str, flags: Mapping[str, Any]) -> Self:
        """Make a request of the flags that were typed, by their names."""
        typed = [each for each in options_of(command) if flags.get(each.name) is not None]
        values = {each.field: each.from_flag(flags[each.name]) for each in typed}
        return cls(command=command, **values)

    @property
    def column(self) -> str | None:
        """The column that gives the answers, if no model does."""
        return self.predicted or self.label

    @property
    def is_audited(self) -> bool:
        return bool(self.audit or self.audit_column)

    @property
    def ranks_groups(self) -> bool:
        """Whether groups are put in order, which needs a scale with a known better end."""
        return self.command in ("compare", "themes") or bool(self.report)

    @property
    def writes_a_workbook(self) -> bool:
        """Whether a report's tables go on further sheets of the output."""
        return self.command == "quantify" and (self.output or "").lower().endswith(".xlsx")

    @property
    def needs_themes(self) -> bool:
        is_given = self.themes is not None or bool(self.theme_column)
        takes_those_given = self.command == "compare" or self.writes_a_workbook
        return self.command == "themes" or bool(self.report) or (is_given and takes_those_given)

    def _check_numbers(self) -> None:
        for flag, number, usual in (("--level", self.level, LEVEL), ("--width", self.width, WIDTH)):
            if not 0 < number < 1:
                raise InputError(
                    f"{flag} is a number between 0 and 1, such as {usual}, not {number:g}."
                )
        for flag, count, least in (
            ("--sample", self.sample, 1),
            ("--seed", self.sample_seed, 0),
            ("--seed", self.sheet_seed, 0),
            ("--examples", self.examples, 0),
            ("--workers", self.workers, 1),
            ("--token-limit", self.token_limit, 1),
            ("--concurrency", self.concurrency, 1),
        ):
            if count is not None and not (isinstance(count, Integral) and count >= least):
                raise InputError(f"{flag} is a whole number from {least} up, not {count!r}.")

    def _check_combinations(self) -> None:
        if sum(map(bool, (self.model, self.predicted, self.label))) > 1:
            raise InputError("Give only one of --model, --predicted and --label.")
        if self.aspect and self.aspects is not None:
            raise InputError("Give an aspect column or a list of aspects, not both.")
        if self.every and self.split_at:
            raise InputError("Give only one of --every and --split-at.")
        if bool(self.date) != bool(self.every or self.split_at):
            raise InputError(
                "--date COLUMN and --every day, week, month, quarter or year go together. In place "
                "of --every, --split-at DATE sets before against after."
            )
        if self.audit and self.audit_column:
            raise InputError("Give only one of --audit and --audit-column.")
        if self.command == "evaluate" and self.aspects is not None and not self.audit:
            raise InputError("--aspects is for a sheet that was drawn with it. Add --audit SHEET.")
        if (self.label or self.truth) and self.is_audited:
            raise InputError("True labels need no audit. Drop one of --label and --audit.")
        if self.label and self.sample:
            raise InputError("True labels take no time to score. Drop --sample.")
        is_for_a_report = self.title or self.themes or self.theme_column or self.encoder
        has_a_report = self.report or self.writes_a_workbook
        if is_for_a_report and self.command == "quantify" and not has_a_report:
            raise InputError(
                "--title and the options for themes are for a report. Add --report FILE."
            )
        compares = self.command == "compare" or self.explain_by_themes or self.pair
        if compares and not (self.by or self.date or self.aspects is not None):
            raise InputError("Name what to compare: groups with --by, or periods with --date.")
        if len(self.pair) not in (0, 2):
            raise InputError("Name two groups, as in --pair A --pair B, or none.")


def is_an_llm(model: object) -> bool:
    return isinstance(model, str) and model.startswith(LLM_PREFIX)


def options_of(*commands: str) -> list[Option]:
    """The options that all these commands take."""
    return [each for each in declared_options(Request) if set(commands) <= set(each.commands)]

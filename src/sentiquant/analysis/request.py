"""What a user asks of a file. Every option is declared here, and nowhere else.

A field gives the flag and its help, the Python keyword, the options that a sheet remembers, and
the commands that are suggested next. This module imports no slow library, so `--help` is instant.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

from sentiquant.analysis.option import Option, declared_options, option
from sentiquant.errors import InputError

LEVEL = 0.9  # how often an interval should hold

# The commands that take an option.
_ESTIMATES = {"quantify", "compare", "themes"}
_INTERVALS = _ESTIMATES | {"label"}  # the labelling page shows how wide they are
_SCORES = _INTERVALS | {"predict", "evaluate"}
_ALL = _SCORES | {"audit"}

# The panels of `--help`. In Python, the options of `SCORER` are those of `load`.
_FILE, SCORER, _GROUPS = "Reading the file", "What gives the answers", "Groups and periods"
_FIGURES, _AUDIT, _DRAW = "Figures", "Correcting by an audit", "Drawing the sheet"
_THEMES, _OUTPUT, _SPEED = "Themes", "Output", "Speed"


@dataclass(frozen=True, kw_only=True)
class Request:
    command: str = "quantify"

    model: str | Path | None = option(
        None,
        "off-the-shelf, hf:ORG/NAME or hf:FOLDER; or a trained NAME, NAME@alias, NAME/3 or "
        "folder. Default: the champion.",
        SCORER,
        _ALL,
        flag_type=str | None,
    )
    predicted: str | None = option(
        None, "In place of a model, a column of answers, such as an LLM's.", SCORER, _ALL
    )
    label: str | None = option(
        None, "In place of a model, a column of true labels.", SCORER, _ESTIMATES
    )
    scale: str | Sequence[str | int | float] | None = option(
        None,
        'The labels from worst to best, as in "bad,ok,good", or a range: --scale=-1..1',
        SCORER,
        _ALL,
        flag_type=str | None,
    )
    missing: Sequence[str | int | float] = option(
        (),
        "A label that stands for no label, such as 99. Can repeat.",
        SCORER,
        _INTERVALS | {"evaluate"},
        flag_type=list[str] | None,
        commas=True,
    )
    precision: Literal["float32", "int8"] | None = option(
        None,
        "For off-the-shelf or hf:. int8 is faster on a CPU, and nearly as accurate.",
        SCORER,
        _SCORES,
    )
    allow_pickle: bool = option(
        False, "Let hf: load the tensors in a pytorch_model.bin.", SCORER, _SCORES
    )
    no_cache: bool = option(
        False, "Neither read nor keep an encoder's scores.", SCORER, _SCORES, in_python=False
    )

    text: str | None = option(None, "The column with the texts.", _FILE, _ALL)
    truth: str | None = option(
        None, "The column with the true labels.", _FILE, {"evaluate"}, name="label"
    )
    aspect: str | None = option(None, "The column with what each text is about.", _FILE, _ALL)
    aspects: Path | Iterable[str] | None = option(
        None,
        "A file of names, one a line, with aliases after |. Each mention becomes a row.",
        _FILE,
        _ALL - {"evaluate"},
        flag_type=Path | None,
    )
    where: Sequence[str] | Mapping[str, Any] | None = option(
        None,
        "Only rows with COLUMN=VALUE or COLUMN!=VALUE. Can repeat.",
        _FILE,
        _ALL,
        flag_type=list[str] | None,
    )
    encoding: str = option(
        "utf-8", "The text file's encoding, such as cp1252 or utf-16.", _FILE, _ALL, in_python=False
    )
    non_answers: Sequence[str] | None = option(
        None,
        'Texts that count as blank, such as "N/A,-", or "" for none. Default: the usual ones.',
        _FILE,
        _ALL,
        flag_type=str | None,
        commas=True,
    )

    by: Sequence[str] = option(
        (),
        "A column to group by. Can repeat.",
        _GROUPS,
        _INTERVALS | {"audit"},
        flag_type=list[str] | None,
    )
    group: str | None = option(None, "The column with each row's group.", _GROUPS, {"evaluate"})
    date: str | None = option(None, "The column with the dates.", _GROUPS, _INTERVALS)
    every: Literal["day", "week", "month", "quarter", "year"] | None = option(
        None, "The length of a period.", _GROUPS, _INTERVALS
    )
    date_format: str | None = option(
        None, "Such as %d/%m/%Y, or unix, unix-ms or excel.", _GROUPS, _INTERVALS
    )
    bad_dates: Literal["stop", "skip"] = option(
        "stop", "skip counts a row as undated if its date can't be read.", _GROUPS, _INTERVALS
    )
    pair: Sequence[object] = option(
        (),
        "A group or a period to compare. Give it twice.",
        _GROUPS,
        {"compare", "themes"},
        flag_type=list[str] | None,
    )

    measure: str | None = option(
        None, "One number for each group: mean, net, or a label's share.", _FIGURES, _ESTIMATES
    )
    combine: Sequence[str] | Mapping[str, Sequence[str | int | float]] = option(
        (),
        "Join labels, as in unhappy=1,2. Can repeat.",
        _FIGURES,
        _ESTIMATES,
        flag_type=list[str] | None,
    )
    level: float = option(LEVEL, "How often an interval should hold.", _FIGURES, _INTERVALS)

    audit: Sequence[Any] | None = option(  # files, DataFrames or sheets
        None,
        "A sheet from `audit`, with labels. Can repeat.",
        _AUDIT,
        _INTERVALS,
        flag_type=list[Path] | None,
    )
    audit_column: str | None = option(
        None, "Or a column with labels for rows that you chose at random.", _AUDIT, _ESTIMATES
    )
    width: float = option(
        0.1, "Say how many more labels would make the intervals this wide.", _AUDIT, _INTERVALS
    )

    per_group: int | None = option(None, "Rows to draw from each group.", _DRAW, {"audit"})
    total: int | None = option(None, "Or rows in all, spread over the groups.", _DRAW, {"audit"})
    focus: Literal["groups", "overall"] = option(
        "groups", "groups spreads --total evenly, and overall by size.", _DRAW, {"audit"}
    )
    after: Sequence[Any] | None = option(
        None,
        "Draw only rows that are newer than this sheet. Can repeat.",
        _DRAW,
        {"audit"},
        flag_type=list[Path] | None,
    )
    sheet_seed: int = option(0, "Another seed draws other rows.", _DRAW, {"audit"}, name="seed")

    themes: str | Path | Mapping[str, Sequence[str]] | None = option(
        None,
        "Your own themes, one a line, as in `Luggage: bag, suitcase`.",
        _THEMES,
        {"quantify", "themes"},
        flag_type=Path | None,
    )
    count: int = option(12, "The most themes to find.", _THEMES, {"themes"})
    encoder: str | None = option(
        None,
        "The sentence encoder that finds themes, or none for n-grams.",
        _THEMES,
        {"quantify", "themes"},
    )
    explain_by_themes: bool = option(
        False,
        "Split the clearest change or gap among the themes.",
        _THEMES,
        {"themes"},
        name="explain",
    )

    output: str | None = option(  # not a `Path`, which would spoil an address such as s3://...
        None,
        "Write the table to this file. `predict` can write it in parts to FOLDER/.",
        _OUTPUT,
        _ESTIMATES | {"predict", "audit"},
        short_flag="-o",
        in_python=False,
        pasted=False,
    )
    explain_by_words: bool = option(
        False, "Add the words behind each answer.", _OUTPUT, {"predict"}, name="explain"
    )
    report: str | Path | None = option(
        None, "Also write an HTML report.", _OUTPUT, {"quantify"}, flag_type=Path | None
    )
    title: str | None = option(None, "The report's title.", _OUTPUT, {"quantify"})
    examples: int = option(5, "Texts that the report quotes for each label.", _OUTPUT, {"quantify"})
    save: str | Path | None = option(
        None,
        "Write the themes to a file, for --themes.",
        _OUTPUT,
        {"themes"},
        flag_type=Path | None,
        pasted=False,
    )
    rows: str | None = option(
        None, "Write each row with its `theme`.", _OUTPUT, {"themes"}, in_python=False, pasted=False
    )

    sample: int | None = option(
        None, "Score only this many random rows of each group and period.", _SPEED, _INTERVALS
    )
    sample_seed: int = option(
        0, "Another seed samples other rows.", _SPEED, _ESTIMATES, name="seed"
    )
    workers: int | None = option(
        None,
        "Use this many local processes.",
        _SPEED,
        _ESTIMATES | {"predict"},
        in_python=False,
        pasted=False,
    )
    scheduler: str | None = option(
        None,
        "Or use the Dask cluster at this address.",
        _SPEED,
        _ESTIMATES | {"predict"},
        in_python=False,
        pasted=False,
    )

    def __post_init__(self) -> None:
        for each in declared_options(Request):
            object.__setattr__(self, each.field, each.checked(getattr(self, each.field)))
        self._check_numbers()
        self._check_combinations()

    @classmethod
    def of_flags(cls, command: str, flags: Mapping[str, Any]) -> Self:
        """From the flags that were typed, by their names."""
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
    def needs_themes(self) -> bool:
        return self.command == "themes" or bool(self.report)

    def _check_numbers(self) -> None:
        for flag, number, usual in (("--level", self.level, LEVEL), ("--width", self.width, 0.1)):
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
        ):
            if count is not None and not (isinstance(count, Integral) and count >= least):
                raise InputError(f"{flag} is a whole number from {least} up, not {count!r}.")

    def _check_combinations(self) -> None:
        if sum(map(bool, (self.model, self.predicted, self.label))) > 1:
            raise InputError("Give only one of --model, --predicted and --label.")
        if self.aspect and self.aspects is not None:
            raise InputError("Give an aspect column or a list of aspects, not both.")
        if bool(self.date) != bool(self.every):
            raise InputError(
                "--date COLUMN and --every day, week, month, quarter or year go together."
            )
        if self.audit and self.audit_column:
            raise InputError("Give only one of --audit and --audit-column.")
        if self.label and self.is_audited:
            raise InputError("True labels need no audit. Drop one of --label and --audit.")
        if self.label and self.sample:
            raise InputError("True labels take no time to score. Drop --sample.")
        if (self.title or self.themes or self.encoder) and not self.needs_themes:
            raise InputError("--title, --themes and --encoder are for a report. Add --report FILE.")
        compares = self.command == "compare" or self.explain_by_themes or self.pair
        if compares and not (self.by or self.date or self.aspects is not None):
            raise InputError("Name what to compare: groups with --by, or periods with --date.")
        if len(self.pair) not in (0, 2):
            raise InputError("Name two groups, as in --pair A --pair B, or none.")


def options_of(*commands: str) -> list[Option]:
    """The options that all these commands take."""
    return [each for each in declared_options(Request) if set(commands) <= set(each.commands)]

"""The shape of `params.yaml`. docs/reference/configuration.md describes each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from sentiquant.data.placeholders import Placeholders
from sentiquant.data.themes import theme_tasks
from sentiquant.errors import InputError
from sentiquant.scales import Label, Scale, make_scale

# Keys become folder names and words of a shell command.
Key = Annotated[str, Field(pattern=r"^[^\W_][\w-]*$")]
Count = Annotated[int, Field(ge=1)]
Value = str | bool | int | float | None


def _inside_data(path: str) -> str:
    if Path(path).parts[:1] != ("data",) or ".." in Path(path).parts:
        raise ValueError(f"{path} must be inside data/, where DVC notices when it changes")
    return path


DataPath = Annotated[str, AfterValidator(_inside_data)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


class Columns(Section):
    text: str = "text"
    label: str = "label"
    aspect: str | None = None
    group: str | None = None


class Extra(Section):
    """More training rows: a labelled table or, for each label, a file with one text a line."""

    table: DataPath | None = None
    columns: Columns = Columns()
    lines: dict[Label, DataPath] = {}
    encoding: str = "utf-8"

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.table) == bool(self.lines):
            raise ValueError("give either `table` or `lines`")
        return self


class Data(Section):
    format: Literal["table", "semeval-tweets", "semeval-headlines"] = "table"
    train: Annotated[list[DataPath], Field(min_length=1)]
    test: list[DataPath] = []
    columns: Columns = Columns()
    encoding: str = "utf-8"
    duplicates: Literal["keep", "merge"] = "keep"
    non_answers: list[str] | None = None
    missing: list[Label] = []
    groups_from: list[DataPath] = []
    extra: dict[Key, Extra] = {}
    synthetic: bool = False

    @property
    def placeholders(self) -> Placeholders:
        return Placeholders(self.non_answers, self.missing)


class Teacher(Section):
    """What labels a student's `texts`: a `model`, or the column `predicted` of that file."""

    texts: DataPath
    model: str | None = None
    predicted: str | None = None
    instructions: DataPath | None = None
    token_limit: Count | None = None
    concurrency: Count | None = None
    precision: Literal["float32", "int8"] | None = None
    allow_pickle: bool = False
    human_weight: Annotated[int, Field(ge=1, le=100)] = 5

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.model) == bool(self.predicted):
            raise ValueError("give either `model` or `predicted`")
        return self


class Folds(Section):
    count: Annotated[int, Field(ge=2)] = 5
    by: Literal["group", "text"] = "text"


class TrainedVectors(Section):
    source: Literal["train"]
    corpus: list[DataPath] = []
    size: Annotated[int, Field(ge=2)] = 300
    epochs: Count = 10
    min_count: Count = 2


class FileVectors(Section):
    source: Literal["file"]
    path: DataPath
    format: Literal["word2vec", "word2vec-binary", "glove", "gensim"]
    limit: Count | None = None
    allow_pickle: bool = False

    @model_validator(mode="after")
    def _pickle_needs_consent(self) -> Self:
        if self.format == "gensim" and not self.allow_pickle:
            raise ValueError(
                "gensim's own format is a pickle, which can run any code as it loads. If you "
                "trust the file, set `allow_pickle: true`"
            )
        return self


class EncoderVectors(Section):
    source: Literal["encoder"]
    name: str
    size: Annotated[int, Field(ge=2)] = 300
    allow_pickle: bool = False


Vectors = Annotated[TrainedVectors | FileVectors | EncoderVectors, Field(discriminator="source")]


class Shares(Section):
    metric: str = "emd"
    quantifiers: Annotated[list[str], Field(min_length=1)] = [
        *("cc", "acc", "pcc", "pacc", "arc"),
        *("parc", "poly", "oacc", "opacc", "em"),
    ]
    over: Key | list[Key] | None = None
    as_task: Key | None = None

    @property
    def experiments(self) -> list[str]:
        return [self.over] if isinstance(self.over, str) else self.over or []


class Task(Section):
    data: Data
    teacher: Teacher | None = None
    labels: Annotated[list[Label] | str, Field(alias="scale")]
    metric: str
    decode_for_metric: bool | list[str] = False
    folds: Folds = Folds()
    vectors: dict[Key, Vectors] = {}
    shares: Shares | None = None

    @field_validator("labels", mode="before")
    @classmethod
    def _is_a_scale(cls, spec: Any) -> Any:
        labels = isinstance(spec, list) and all(type(x) in (str, int, float) for x in spec)
        if not (labels or isinstance(spec, str)):
            raise ValueError("give a list of labels, lowest first, or a range such as -1..1")
        make_scale(spec)
        return spec

    @property
    def scale(self) -> Scale:
        return make_scale(self.labels)

    def decodes(self, key: str) -> bool:
        """Whether this experiment answers with the label expected to do best by the metric."""
        asked = self.decode_for_metric
        return asked if isinstance(asked, bool) else key in asked

    @property
    def columns(self) -> dict[str, str]:
        """The columns that a model of this task looks for in a new file, by role."""
        if self.data.format == "table":
            return self.data.columns.model_dump(exclude_none=True)
        return {role: role for role in Columns.model_fields}


class Range(Section):
    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("low must be at most high, and above 0 on a log scale")
        return self


Space = Annotated[
    Annotated[Range, Tag("range")] | Annotated[list[Value], Field(min_length=1), Tag("choices")],
    Discriminator(lambda space: "choices" if isinstance(space, list) else "range"),
]


class Tried(NamedTuple):
    section: str
    name: str
    value: Value


class Experiment(Section):
    task: str
    model: str
    name: Annotated[str, Field(pattern=r"^[^\W_][\w+.-]*$")] | None = None
    settings: dict[str, Value] = {}
    search: dict[str, Space] = {}
    trials: Count = 20
    seeds: Count = 1
    folds: Literal["all", "one"] | None = None
    members: list[str] = []
    vectors: str | None = None
    extra: str | None = None
    also_validate: list[Literal["leave-one-group-out", "mixed"]] = []

    @property
    def tried(self) -> list[Tried]:
        """Each value in `settings` and `search`. A range gives its ends."""
        tried = [Tried("settings", name, value) for name, value in self.settings.items()]
        for name, space in self.search.items():
            values = [space.low, space.high] if isinstance(space, Range) else space
            tried += [Tried("search", name, value) for value in values]
        return tried


class Loan(Section):
    """An experiment of one task, whose fitted model another task's ensembles can use."""

    task: str
    lender: Annotated[str, Field(alias="from")]
    experiment: str


class Tracking(Section):
    trial_models: bool = True


class Tuning(Section):
    parallel_trials: Count = 1


class ThemeTask(NamedTuple):
    whole_text: str  # the task that it goes with
    part: str


class Params(Section):
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    tracking: Tracking = Tracking()
    tuning: Tuning = Tuning()
    tasks: Annotated[dict[Key, Task], Field(min_length=1)]
    experiments: dict[Key, Experiment]
    borrowed: dict[Key, Loan] = {}

    def system_name(self, key: str) -> str:
        """What results call an experiment: its `name`, or its key without the task's."""
        experiment = self.experiments[key]
        return experiment.name or key.removeprefix(f"{experiment.task}-")

    def systems(self, task: str) -> dict[str, str]:
        """The keys of a task's experiments, by their names in results."""
        keys = [key for key, experiment in self.experiments.items() if experiment.task == task]
        return {self.system_name(key): key for key in keys}

    def fitted(self, task: str) -> list[str]:
        """The keys of the models that a task trains or borrows: all that an ensemble can stack."""
        own = [key for key in self.systems(task).values() if not self.experiments[key].members]
        return own + [key for key, loan in self.borrowed.items() if loan.task == task]

    def theme_task(self, name: str) -> ThemeTask | None:
        """What a task is to another, if it learns that one's themes."""
        for whole_text in self.tasks:
            for part, task in theme_tasks(whole_text).items():
                if task == name:
                    return ThemeTask(whole_text, part)
        return None

    def shares_name(self, task: str) -> str:
        """What results call the comparison of a task's quantifiers."""
        shares = self.tasks[task].shares
        return (shares and shares.as_task) or f"{task}-shares"

    def owner(self, name: str) -> str:
        """The entry under `tasks` that a task, such as one made by `as_task`, belongs to."""
        owners = {n: task for task in self.tasks for n in (self.shares_name(task), task)}
        if name not in owners:
            raise InputError(f"There is no task {name!r}. There are: {', '.join(self.registered)}.")
        return owners[name]

    @property
    def registered(self) -> list[str]:
        """The names of the registered models."""
        names = []
        for name, task in self.tasks.items():
            names.append(name)
            if task.shares and task.shares.as_task:
                names.append(task.shares.as_task)
        return names


def read_params(path: Path) -> Params:
    try:
        # The parser that DVC uses: PyYAML would read 1e-3 as a string.
        written = YAML(typ="safe").load(path)
        return Params.model_validate(written)
    except YAMLError as error:
        raise InputError(f"params.yaml is not valid YAML: {error}") from error
    except ValidationError as error:
        raise params_error([_describe(problem, written) for problem in error.errors()]) from error


def params_error(problems: list[str]) -> InputError:
    return InputError("params.yaml has a mistake:\n  " + "\n  ".join(dict.fromkeys(problems)))


def _describe(problem: Any, written: Any) -> str:
    """The key as the user wrote it, without the branches of unions that pydantic puts in."""
    keys, missing = [], problem["type"] == "missing"
    for part in problem["loc"]:
        if part in _keys(written):
            keys.append(str(part))
            written = written[part]
    if missing:
        keys.append(str(problem["loc"][-1]))
    message = {
        "extra_forbidden": "unknown key; check its spelling and indentation",
        "missing": "this key is required",
        "string_pattern_mismatch": "use letters, digits, - and _ only",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{'.'.join(keys) or 'the file'}: {message}"


def _keys(written: Any) -> list[Any]:
    if isinstance(written, list):
        return list(range(len(written)))
    return list(written) if isinstance(written, dict) else []

"""Making a workspace, for `sentiquant init`."""

import json
import re
import shutil
import subprocess
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from jinja2 import Environment, StrictUndefined

from sentiquant.analysis.request import Request
from sentiquant.data.guess import guess_scale, scale_option
from sentiquant.data.placeholders import USUAL, Placeholders
from sentiquant.data.rows import assign_folds, count_groups, one_spelling_each, split_keys
from sentiquant.data.tables import labelled_rows
from sentiquant.data.themes import MENTION_SCALE, SENTIMENT, theme_tasks
from sentiquant.errors import InputError
from sentiquant.files.atomic import new_folder
from sentiquant.files.places import Place
from sentiquant.files.writing import write_table
from sentiquant.pipeline.scaffold.encoders import TRIALS, EncoderPlan
from sentiquant.pipeline.scaffold.labelled import FEWEST_TEXTS, LabelledFile, label_counts
from sentiquant.pipeline.scaffold.starting import starting_experiment
from sentiquant.pipeline.scaffold.themes import write_theme_data
from sentiquant.pipeline.scaffold.upgrade import PIPELINE_TEMPLATE
from sentiquant.pipeline.semeval.sample import write_sample
from sentiquant.pipeline.workspace import coded_themes, git
from sentiquant.scales import Label, Scale, make_scale, scale_spec

_TEMPLATES = Path(__file__).with_name("templates")
_FOLDS = 5
_FEWEST_GROUPS = 5
_LARGEST_FOLD = 0.5  # of the rows


def create_sample(folder: Path) -> list[str]:
    with new_folder(folder) as draft:
        write_sample(draft / "data")
        shutil.copyfile(_TEMPLATES / "sample-params.yaml", draft / "params.yaml")
        _set_up(draft)
    return ["Both papers' systems, on the bundled synthetic tweets and headlines."]


def create(
    folder: Path,
    data: Path | Place,
    columns: Mapping[str, str],
    *,
    scale: Sequence[Label] | str | None,
    test: Path | None,
    budget: str,
    encoding: str,
    placeholders: Placeholders = USUAL,
    in_use: Request | None = None,
) -> list[str]:
    """Make the workspace, and return what was understood. The model `in_use` is an experiment."""
    with new_folder(folder) as root:
        given = make_scale(scale_option(scale)) if scale else None
        train = LabelledFile.read(Place.of(data), columns, encoding, placeholders, given)
        spec = scale_option(scale) if scale else _guessed_spec(train.picked["label"], str(data))
        parsed = make_scale(spec)
        rows, _ = labelled_rows(train.picked, parsed, str(data), placeholders)
        if one_spelling_each(rows["text"]).nunique() < FEWEST_TEXTS or rows["y"].nunique() < 2:
            raise InputError(
                f"{data}: a model needs {FEWEST_TEXTS} different texts and two different labels "
                "at the very least, and a few hundred to be of use. Label more rows."
            )
        by, why = choose_folds(rows)
        lines = [f"Rows: {len(rows):,}", *train.set_aside, *label_counts(rows["y"], parsed), why]

        names = {role: column.strip() for role, column in train.columns.items()}
        draft = Draft(root, task_name(folder.resolve().name), names, placeholders)
        write_table([train.stored(parsed, names)], root / "data" / "train.jsonl")
        test_themes = None
        if test:
            held = draft.add_test(test, columns, encoding, parsed)
            test_themes = held.themes(parsed)
            lines += [f"Test rows: {len(held.table):,}", *held.set_aside]
            if (
                both := one_spelling_each(held.picked["text"])
                .isin(one_spelling_each(rows["text"]))
                .sum()
            ):
                lines.append(f"{both:,} test texts are training texts too, which flatters a model.")

        train_themes = train.themes(parsed)
        themes = write_theme_data(train_themes, test_themes, root)
        lines += themes.lines
        pairs = train_themes.tables[SENTIMENT]["text"] if train_themes and themes.files else None
        lines += draft.finish(
            rows,
            spec,
            by=by,
            budget=budget,
            in_use=in_use,
            theme_files=themes.files,
            theme_texts=pairs,
        )
    return lines


class Draft:
    """A workspace in the making, whose task is called `name` and has these `columns`."""

    def __init__(
        self, root: Path, name: str, columns: Mapping[str, str], placeholders: Placeholders
    ) -> None:
        self._root, self._name = root, name
        self._columns, self._placeholders = columns, placeholders
        self._has_test = False
        (root / "data").mkdir()

    def add_test(
        self, path: Path, columns: Mapping[str, str], encoding: str, scale: Scale
    ) -> LabelledFile:
        held = LabelledFile.read(Place.of(path), columns, encoding, self._placeholders, scale)
        write_table([held.stored(scale, self._columns)], self._root / "data" / "test.jsonl")
        self._has_test = True
        return held

    def finish(
        self,
        rows: pd.DataFrame,
        spec: Sequence[Label] | str,
        *,
        by: str,
        budget: str,
        in_use: Request | None,
        theme_files: Mapping[str, object] | None = None,
        theme_texts: pd.Series | None = None,
        teacher: Mapping[str, object] | None = None,
    ) -> list[str]:
        """Write params.yaml for these training rows, start git and DVC, and say what was chosen."""
        name, scale = self._name, make_scale(spec)
        fine_tuned_on = pd.concat([rows["text"], theme_texts])
        encoders = EncoderPlan.of(fine_tuned_on, _FOLDS) if budget == "best" else None
        start = starting_experiment(in_use, scale, rows, self._root) if in_use else None

        pages = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
        pages.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
        params = pages.from_string((_TEMPLATES / "params.yaml.jinja").read_text()).render(
            name=name,
            columns=self._columns,
            scale=spec,
            placeholders=self._placeholders,
            labels=len(scale.labels),
            test=self._has_test,
            teacher=teacher,
            folds=_FOLDS,
            by=by,
            quick=budget == "quick",
            start=start,
            encoders=encoders,
            encoder_trials=TRIALS,
            theme_files=theme_files,
            theme_tasks=theme_tasks(name),
            theme_columns=coded_themes.COLUMNS,
            mention_scale=MENTION_SCALE.labels,
        )
        (self._root / "params.yaml").write_text(params, encoding="utf-8")
        _set_up(self._root)

        lines = encoders.describe() if encoders else []
        lines += start.lines if start else []
        lines.append(f"Registered model: {name}")
        if theme_files:
            lines.append(f"Beside it, for the themes: {' and '.join(theme_tasks(name).values())}")
        return lines


def task_name(folder_name: str) -> str:
    """A name for the task that `dvc exp run -S` accepts: ASCII, and starting with a letter."""
    letters = unicodedata.normalize("NFKD", folder_name)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    name = re.sub(r"[^\w-]+", "-", unaccented, flags=re.ASCII).strip("-_")
    return name if name[:1].isalpha() else f"model-{name}".rstrip("-")


def _guessed_spec(labels: pd.Series, where: str) -> list[Label] | str:
    guess = guess_scale(labels, where)
    if guess.ordered and guess.doubt_of_direction:
        raise InputError(guess.doubt_of_direction)
    return scale_spec(guess)


def choose_folds(rows: pd.DataFrame) -> tuple[str, str]:
    assign_folds(split_keys(rows, "text"), _FOLDS)  # fails now, and not in `dvc repro`
    groups = count_groups(rows)
    if not groups:
        reason = "there are no groups"
    elif groups < _FEWEST_GROUPS:
        reason = f"the groups, {groups}, are too few to hold out"
    elif _largest_fold(rows) > _LARGEST_FOLD:
        reason = "holding out whole groups would put most rows in one fold"
    else:
        return "group", f"Folds keep each of the {groups:,} groups together."
    return "text", (
        f"Folds keep identical texts together, because {reason}. Scores won't show how well "
        "the model does on a new group."
    )


def _largest_fold(rows: pd.DataFrame) -> float:
    try:
        folds = assign_folds(split_keys(rows, "group"), _FOLDS)
    except InputError:
        return 1
    return float(pd.Series(folds).value_counts(normalize=True).max())


def _set_up(folder: Path) -> None:
    shutil.copyfile(PIPELINE_TEMPLATE, folder / "dvc.yaml")
    shutil.copyfile(_TEMPLATES / "gitignore", folder / ".gitignore")
    (folder / "mlruns").mkdir()
    (folder / "mlruns" / ".gitkeep").touch()
    if not shutil.which("git"):
        raise InputError("A workspace is a git repository, and git is not installed. Install it.")
    run(folder, "git", "init", "--quiet", "--initial-branch=main")
    dvc(folder, "init")
    (folder / ".dvc" / "config").write_text(
        "[core]\n    analytics = false\n    check_update = false\n"
    )
    dvc(folder, "add", "data")
    run(folder, "git", "add", "--all")
    # DVC's experiments need a first commit, also from someone whom git doesn't know yet.
    who = [] if git.knows_user(folder) else ["-c", "user.name=sentiquant", "-c", "user.email="]
    run(folder, "git", *who, "commit", "--quiet", "--no-gpg-sign", "-m", "Start the workspace")


def dvc(folder: Path, *arguments: str) -> None:
    run(folder, sys.executable, "-m", "dvc", *arguments)


def run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")

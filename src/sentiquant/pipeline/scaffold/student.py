"""Making a student's workspace, for `init --teacher` and `init --predicted`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sentiquant.analysis.request import Request
from sentiquant.analysis.run import Run
from sentiquant.analysis.scorers.base import Scorer
from sentiquant.analysis.scorers.hub import HUB_PREFIX, OFF_THE_SHELF
from sentiquant.console import two_digits
from sentiquant.data.placeholders import Placeholders
from sentiquant.errors import InputError
from sentiquant.files.atomic import new_folder
from sentiquant.files.cells import as_text
from sentiquant.files.source import Table
from sentiquant.files.writing import write_table
from sentiquant.loading import hub_name, open_model
from sentiquant.pipeline.scaffold.create import Draft, choose_folds, task_name
from sentiquant.pipeline.scaffold.labelled import FEWEST_TEXTS, label_counts
from sentiquant.pipeline.scaffold.sampling import TextSample, draw_texts
from sentiquant.scales import scale_spec
from sentiquant.spelling import one_spelling
from sentiquant.text.encoders.origin import Origin

SAMPLE_SIZE = 3000
_TEXTS, _INSTRUCTIONS, _TEACHER = "data/texts.jsonl", "data/instructions.txt", "data/teacher"


@dataclass(frozen=True, kw_only=True)
class StudentOptions:
    table: Table
    teacher: Request  # with the file's columns for the text and the aspect
    group: str | None
    test_label: str | None  # the column of people's labels in `test`
    sample_size: int
    placeholders: Placeholders
    in_use: Request | None
    test: Path | None
    budget: str
    encoding: str

    def make_workspace(self, folder: Path) -> list[str]:
        """Make the workspace, and return what was understood. The teacher is not asked yet."""
        self._check()
        with new_folder(folder) as root:
            model = open_model(self.teacher)
            run = Run(self.teacher, self.table, model)
            columns = self._columns(run)
            sample = self._draw(run)
            by, why = choose_folds(sample.rows)
            lines = [*sample.lines, *self._about(sample, model), why]

            draft = Draft(root, task_name(folder.resolve().name), columns, self.placeholders)
            write_table([self._stored(sample, columns)], root / _TEXTS)
            (root / "data" / "train.jsonl").touch()
            if self.test:
                held = draft.add_test(self.test, columns, self.encoding, sample.scale)
                lines += [f"Test rows: {len(held.table):,}", *held.set_aside]
            lines += draft.finish(
                sample.rows,
                scale_spec(sample.scale),
                by=by,
                budget=self.budget,
                in_use=self.in_use,
                teacher={"texts": _TEXTS, **self._teacher_section(model, root)},
            )
        return lines

    def _check(self) -> None:
        size = self.sample_size
        if not isinstance(size, int) or size < FEWEST_TEXTS:
            raise InputError(
                f"--sample-size is a whole number from {FEWEST_TEXTS} up, not {size!r}."
            )
        if self.test_label and not self.test:
            raise InputError(
                "A student starts from its teacher's labels, so drop --label. Then give it "
                "people's labels with `sentiquant add FILE --label COLUMN`."
            )

    def _columns(self, run: Run) -> dict[str, str]:
        """The columns by role. People's labels never go by the name of the teacher's column."""
        if "text" not in run.reader.columns:
            raise InputError("Name the column with the texts, with --text.")
        named = {**run.reader.columns, "group": self.group}
        columns = {role: column.strip() for role, column in named.items() if column}
        answers = one_spelling(self.teacher.predicted or "")
        taken = {answers, *map(one_spelling, columns.values())}
        label = self.test_label or ("human_label" if "label" in taken else "label")
        if answers in map(one_spelling, [*columns.values(), label]):
            raise InputError(
                f"{self.teacher.predicted!r} has the teacher's answers, so it can have no other "
                "use."
            )
        return columns | {"label": label}

    def _draw(self, run: Run) -> TextSample:
        if run.model and (label_map := run.model.description.label_map):
            label_map.require_names()
        sample = draw_texts(run, self.group, self.sample_size)
        if not self.teacher.scale and sample.scale.ordered and sample.scale.doubt_of_direction:
            raise InputError(sample.scale.doubt_of_direction)
        has_one_label = "y" in sample.rows and sample.rows["y"].nunique() < 2
        if len(sample.rows) < FEWEST_TEXTS or has_one_label:
            raise InputError(
                f"{self.table.name}: a student needs {FEWEST_TEXTS} different texts and two "
                "different labels at the very least, and a few thousand texts to be of use."
                + "\n".join(["", *sample.lines])
            )
        return sample

    def _about(self, sample: TextSample, model: Scorer | None) -> list[str]:
        count = len(sample.rows)
        texts = f"all {count:,} different texts"
        if count == self.sample_size:
            texts = f"a random sample of {count:,} different texts"
        if model:
            teacher = f"In `dvc repro`, {model.description.name} will label {texts}."
            lines = [teacher, f"Scale: {sample.scale}"]
            if llm := model.description.llm:
                tokens = two_digits(llm.tokens_for(sample.rows))
                lines.append(
                    f"That takes about {tokens:,.0f} tokens, at the server that OPENAI_BASE_URL "
                    f"names then (now {llm.host}). Nothing has been sent yet."
                )
            return lines
        teacher = f"The column {self.teacher.predicted!r} has the teacher's labels for {texts}."
        return [teacher, *label_counts(sample.rows["y"], sample.scale)]

    def _stored(self, sample: TextSample, columns: dict[str, str]) -> pd.DataFrame:
        rows = sample.rows
        stored = pd.DataFrame({name: rows[role] for role, name in columns.items() if role in rows})
        if column := self.teacher.predicted:
            y = rows["y"].to_numpy().round(10)  # lest a value fall just outside its range
            stored[column] = as_text(pd.Series(sample.scale.display(y)))
        return stored.join(rows.filter(regex="^p_"))

    def _teacher_section(self, model: Scorer | None, root: Path) -> dict[str, object]:
        """What params.yaml says of the teacher. Its own files are copied into the workspace."""
        request = self.teacher
        if not model:
            return {"predicted": request.predicted}
        section: dict[str, object] = {"model": str(request.model)}
        if predictor := model.description.predictor:
            predictor.save(root / _TEACHER)
            section["model"] = _TEACHER
        elif (name := hub_name(request.model)) and name != OFF_THE_SHELF:
            origin = Origin.of(name)
            section["model"] = f"{HUB_PREFIX}{origin.pinned or origin.location}"
        if request.instructions:
            shutil.copyfile(request.instructions, root / _INSTRUCTIONS)
            section["instructions"] = _INSTRUCTIONS
        if model.description.llm:
            section["token_limit"] = request.token_limit
        if request.allow_pickle:
            section["allow_pickle"] = True
        return section

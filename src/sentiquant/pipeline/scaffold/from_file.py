"""`init` from a file or a frame. An audit sheet gives most of the options by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import pandas as pd

from sentiquant.analysis.audit.options import SheetOptions, recall
from sentiquant.analysis.audit.sheet import LABEL, Sheet, cant_tell_codes, sheet_in
from sentiquant.analysis.request import Request, is_an_llm
from sentiquant.data.guess import scale_option
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import is_coded
from sentiquant.errors import InputError
from sentiquant.files.cells import as_text
from sentiquant.files.places import Place
from sentiquant.files.source import InMemory, Source
from sentiquant.files.writing import write_table
from sentiquant.loading import open_model
from sentiquant.pipeline.scaffold.create import create
from sentiquant.pipeline.scaffold.student import SAMPLE_SIZE, StudentOptions
from sentiquant.scales import Label, make_scale, scale_spec

NEEDED = (
    "Give --data FILE --text COLUMN --label COLUMN, or --data SHEET, or --sample alone. With no "
    "labels, give --teacher MODEL or --predicted COLUMN in place of --label."
)


@dataclass(frozen=True, kw_only=True)
class InitOptions:
    data: str | Path | pd.DataFrame
    columns: dict[str, str | None]  # by role
    scale: Sequence[Label] | str | None
    placeholders: Placeholders
    model: str | Path | None  # the one that was in use
    allow_pickle: bool
    budget: str
    teacher: str | Path | None = None
    predicted: str | None = None
    instructions: str | Path | None = None
    token_limit: int | None = None
    sample_size: int | None = None
    encoding: str = "utf-8"
    test: Path | None = None
    notes: Sequence[str] = ()

    def make_workspace(self, folder: Path) -> list[str]:
        """Make the workspace, and return what was understood."""
        if self.teacher or self.predicted:
            return self._student().make_workspace(folder)
        if (self.instructions, self.token_limit, self.sample_size) != (None, None, None):
            raise InputError(
                "--instructions, --token-limit and --sample-size are for a student. Add --teacher "
                "MODEL, or drop them."
            )
        if not isinstance(self.data, pd.DataFrame):
            return self._from_labels(folder, Place.of(self.data).rereadable())
        with TemporaryDirectory() as scratch:
            place = replace(Place.of(Path(scratch, "frame.jsonl")), name="frame.jsonl")
            write_table([self.data.apply(as_text)], Path(place.path))
            return self._from_labels(folder, place)

    @property
    def _in_use(self) -> Request | None:
        return Request(model=self.model, allow_pickle=self.allow_pickle) if self.model else None

    def _student(self) -> StudentOptions:
        if self.teacher and self.predicted:
            raise InputError("Give only one of --teacher and --predicted.")
        text, data = self.columns["text"], self.data
        teacher = Request(
            command="predict",
            model=self.teacher,
            predicted=self.predicted,
            scale=self.scale,
            missing=self.placeholders.missing,
            allow_pickle=self.allow_pickle,
            instructions=self.instructions,
            token_limit=Request.token_limit if self.token_limit is None else self.token_limit,
            text=text,
            aspect=self.columns["aspect"],
            non_answers=self.placeholders.non_answers,
        )
        return StudentOptions(
            table=InMemory(data)
            if isinstance(data, pd.DataFrame)
            else Source(data, self.encoding, plain_text=not text),
            teacher=teacher,
            group=self.columns["group"],
            test_label=self.columns["label"],
            sample_size=SAMPLE_SIZE if self.sample_size is None else self.sample_size,
            placeholders=self.placeholders,
            in_use=self._in_use,
            test=self.test,
            budget=self.budget,
            encoding=self.encoding,
        )

    def _from_labels(self, folder: Path, data: Place) -> list[str]:
        if not data.info:
            raise InputError(f"{data}: there is no such file. Check the path.")
        sheet = sheet_in(data, self.encoding)
        whole = self._with_its_sheet(sheet, Path(data.name)) if sheet else self
        columns = {role: column for role, column in whole.columns.items() if column}
        if not {"text", "label"} <= columns.keys():
            raise InputError(NEEDED)
        lines = create(
            folder,
            data,
            columns,
            scale=whole.scale,
            test=self.test,
            budget=self.budget,
            encoding=self.encoding,
            placeholders=whole.placeholders,
            in_use=whole._in_use,
        )
        return [*lines, *whole.notes]

    def _with_its_sheet(self, sheet: Sheet, path: Path) -> Self:
        options = recall(sheet.ids, path)
        by = options.get("by", [])
        on_record = {
            "text": sheet.text_column(),
            "label": LABEL,
            "aspect": sheet.column(options.get("aspect_on_sheet")),
            "group": sheet.column(by[0]) if len(by) == 1 else None,
        }
        scale = make_scale(scale_option(self.scale)) if self.scale else sheet.scale
        codes = sheet.codes_on(scale) if scale else cant_tell_codes(None)
        used = [code for code in codes if is_coded(sheet.labels, [code]).any()]
        completed = replace(
            self,
            columns={role: column or on_record[role] for role, column in self.columns.items()},
            scale=scale_spec(scale) if scale else None,
            placeholders=self.placeholders.with_missing(used),
        )
        return completed if self.model else completed._with_the_model_of(options)

    def _with_the_model_of(self, options: SheetOptions) -> Self:
        model = options.get("model")
        if not model or is_an_llm(model):
            why = "An LLM can't be an experiment" if model else "The sheet has no model on record"
            if "predicted" in options:
                why = "A column of answers is not a model"
            note = f"{why}, so the trained models are compared only with each other."
            return replace(self, notes=[f"{note} --model adds one for them to beat."])
        try:
            open_model(Request(model=model, scale=options.get("scale")))
        except InputError as error:
            return replace(self, notes=[f"Left out {model}, which was in use. {error}"])
        return replace(self, model=model)

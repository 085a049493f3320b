"""`init` from a labelled file. An audit sheet gives most of the options by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from sentiquant.analysis.audit.options import SheetOptions, recall
from sentiquant.analysis.audit.sheet import LABEL, Sheet, cant_tell_codes, sheet_in
from sentiquant.analysis.request import Request
from sentiquant.data.guess import scale_option
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import is_coded
from sentiquant.errors import InputError
from sentiquant.files.places import Place
from sentiquant.loading import open_model
from sentiquant.pipeline.scaffold.create import create
from sentiquant.scales import Label, make_scale, scale_spec

NEEDED = "Give --data FILE --text COLUMN --label COLUMN, or --data SHEET, or --sample alone."


@dataclass(frozen=True, kw_only=True)
class InitOptions:
    data: Place
    columns: dict[str, str | None]  # by role
    scale: Sequence[Label] | str | None
    placeholders: Placeholders
    model: str | Path | None  # the one that was in use
    allow_pickle: bool
    budget: str
    encoding: str = "utf-8"
    test: Path | None = None
    notes: Sequence[str] = ()

    def make_workspace(self, folder: Path) -> list[str]:
        """Make the workspace, and return what was understood."""
        if not self.data.info:
            raise InputError(f"{self.data}: there is no such file. Check the path.")
        sheet = sheet_in(self.data, self.encoding)
        whole = self._with_its_sheet(sheet) if sheet else self
        columns = {role: column for role, column in whole.columns.items() if column}
        if not {"text", "label"} <= columns.keys():
            raise InputError(NEEDED)
        in_use = Request(model=whole.model, allow_pickle=self.allow_pickle) if whole.model else None
        lines = create(
            folder,
            self.data,
            columns,
            scale=whole.scale,
            test=self.test,
            budget=self.budget,
            encoding=self.encoding,
            placeholders=whole.placeholders,
            in_use=in_use,
        )
        return [*lines, *whole.notes]

    def _with_its_sheet(self, sheet: Sheet) -> Self:
        options = recall(sheet.ids, Path(self.data.name))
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
        if not (model := options.get("model")):
            why = "The sheet has no model on record"
            if "predicted" in options:
                why = "A column of answers is not a model"
            note = f"{why}, so the trained models are compared only with each other."
            return replace(self, notes=[f"{note} --model adds one for them to beat."])
        try:
            open_model(Request(model=model, scale=options.get("scale")))
        except InputError as error:
            return replace(self, notes=[f"Left out {model}, which was in use. {error}"])
        return replace(self, model=model)

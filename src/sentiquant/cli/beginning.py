"""What `init` starts from. An audit sheet tells most of it by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sentiquant.audit.sheet import LABEL, Sheet, cant_tell_codes, label_column
from sentiquant.cli.options import listed_non_answers
from sentiquant.cli.sheet_options import recall
from sentiquant.data.placeholders import Placeholders
from sentiquant.data.tables import is_coded
from sentiquant.errors import InputError
from sentiquant.loading import Choice
from sentiquant.scales import Label, make_scale

NEEDED = "Give --data FILE --text COLUMN --label COLUMN, or --data SHEET, or --sample alone."


@dataclass(frozen=True)
class Beginning:
    data: Path
    columns: dict[str, str | None]  # by role
    scale: Sequence[Label] | str | None
    placeholders: Placeholders
    model: str | None
    notes: Sequence[str] = ()

    def completed(self, encoding: str) -> "Beginning":
        # Standard input can be read only once.
        is_sheet = self.data.is_file() and label_column(self.data, encoding)
        whole = self._from_a_sheet() if is_sheet else self
        if not (whole.columns["text"] and whole.columns["label"]):
            raise InputError(NEEDED)
        return whole

    def _from_a_sheet(self) -> "Beginning":
        sheet = Sheet.read(self.data)
        options = recall(sheet, self.data)
        scale = self.scale or options.labels
        group = options.by[0] if options.by and len(options.by) == 1 else None
        on_record = {
            "text": sheet.text_column(),
            "label": LABEL,
            "aspect": sheet.column(options.aspect_on_sheet),
            "group": sheet.column(group),
        }

        placeholders = self.placeholders
        if placeholders.non_answers is None:
            placeholders = placeholders._replace(
                non_answers=listed_non_answers(options.non_answers)
            )
        codes = cant_tell_codes(make_scale(scale) if scale else None)
        used = [code for code in codes if is_coded(sheet.labels, [code]).any()]

        model, notes = self.model or options.model, []
        if not model:
            why = (
                "A column is no model"
                if options.predicted
                else "No model is on record for the sheet"
            )
            notes.append(f"{why}, so no experiment stands for the scorer in use. --model adds one.")
        elif not self.model:
            try:
                Choice(model=model, scale=options.scale).open_model()
            except InputError as error:
                model, notes = None, [f"Left out {model}, which was in use. {error}"]
        return replace(
            self,
            columns={role: column or on_record[role] for role, column in self.columns.items()},
            scale=scale,
            placeholders=placeholders.with_missing(used),
            model=model,
            notes=notes,
        )

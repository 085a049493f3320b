"""Deciding whether a version becomes champion, and recording why."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.sheet import LABEL, sheet_in
from sentiquant.analysis.evaluation.columns import LabelledColumns
from sentiquant.data.rows import make_rows
from sentiquant.data.tables import labelled_rows, pick_columns
from sentiquant.errors import InputError
from sentiquant.files.reading import read_table
from sentiquant.metrics.bootstrap import LEVEL
from sentiquant.metrics.leaderboard import ENOUGH_GROUPS
from sentiquant.metrics.legend import legend
from sentiquant.pipeline.promotion import evidence, gate
from sentiquant.pipeline.promotion.champions import Champions
from sentiquant.pipeline.semeval import formats
from sentiquant.pipeline.tracking.versions import CHALLENGER, Version, Versions
from sentiquant.pipeline.workspace.coded_themes import COLUMNS, LabelledThemes
from sentiquant.pipeline.workspace.folder import Workspace
from sentiquant.predictor import Predictor
from sentiquant.storage import checksum


class Promotion:
    """One attempt. `lines` is what to tell the user, whatever the outcome."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.owner = workspace.params.owner(name)
        self.task = workspace.params.tasks[self.owner]
        self.versions = Versions(workspace)
        self.champions = Champions(workspace, self.versions, name)
        self.lines: list[str] = []

    def attempt(
        self,
        number: int | None,
        *,
        on: Path | None = None,
        encoding: str = "utf-8",
        forced_because: str | None = None,
        **columns: str | None,
    ) -> bool:
        """Whether the version is champion afterwards."""
        with self.champions.locked():
            reference = f"@{CHALLENGER}" if number is None else f"/{number}"
            version = self.versions.resolve(self.name + reference)
            champion = self.champions.current
            if champion and champion.number == version.number:
                self.lines.append(f"{version} is champion already.")
                return True
            contenders = {"challenger": version}
            if champion:
                contenders["holder"] = champion
            try:
                predictors = self._load(contenders, forced=bool(forced_because))
            except InputError as error:
                self.champions.refuse(version, reason=str(error))
                self.lines.append(f"Refused: {error}")
                return False

            if forced_because:
                self.champions.change("forced", version, reason=forced_because)
                self.lines.append(f"Forced: {self.name}/{version.number} is champion.")
                return True
            if not champion and (recorded := self.champions.recorded):
                raise InputError(self.champions.not_at_hand(recorded))
            if on:
                rows = self._read(on, encoding, predictors, columns)
                test = self._rows("test", "test")
                found = evidence.on_fresh_rows(rows, test, predictors, on.name)
            else:
                tables = {role: self._held_out(each) for role, each in contenders.items()}
                found = evidence.on_held_out_rows(self._rows("data", "train"), predictors, tables)
            return self._decide(version, champion, predictors, found, on)

    def _decide(
        self,
        version: Version,
        champion: Version | None,
        predictors: dict[str, Predictor],
        found: evidence.Evidence,
        on: Path | None,
    ) -> bool:
        test = gate.Gate(found, predictors, self.workspace.params.seed)
        shares = None
        if self.task.shares and self.name != self.owner:
            deciding = test.on_groups(self.task.shares.metric)
        else:
            deciding, shares = test.on_rows(self.task.metric), test.on_any_shares()

        holder = str(champion or "the baseline, as there is no champion")
        self.lines.append(f"{deciding.metric} on {deciding.rows:,} rows, from {found.basis}:")
        self.lines += _scores(deciding, str(version), holder)
        record = {"basis": found.basis, **asdict(deciding)}
        if shares:
            self.lines.append(f"{shares.metric} of the groups' shares:")
            self.lines += _scores(shares, str(version), holder)
            record["shares"] = asdict(shares)
        compared = [verdict.metric for verdict in (deciding, shares) if verdict]
        self.lines += legend(compared, self.task.scale)
        self.lines += found.notes
        if on:
            record["sha256"] = checksum(on)

        if why := gate.refusal(deciding, shares):
            self.champions.refuse(version, evidence=record)
            self.lines.append(f"Refused: {why}")
            return False
        self.champions.change("promoted", version, evidence=record)
        self.lines.append(f"Promoted: {self.name}/{version.number} is champion.")
        return True

    def _load(self, contenders: dict[str, Version], *, forced: bool) -> dict[str, Predictor]:
        """Checks that no --force overrides, except against a champion that is itself broken."""
        challenger = self.versions.load(contenders["challenger"])
        trial = make_rows(np.zeros(1), text=["A first text."], aspect=["text"])
        try:
            works = np.isfinite(challenger.outputs(challenger.scores(trial)).probabilities).all()
        except Exception as error:  # whatever is wrong with it, it must not become champion
            raise InputError(f"{contenders['challenger']} can't predict: {error}") from error
        if not works:
            raise InputError(f"{contenders['challenger']} predicts values that are not numbers.")
        try:
            holder = self.versions.load(contenders["holder"]) if "holder" in contenders else None
        except InputError:
            if not forced:
                raise
            holder = None
        if holder and holder.scale != challenger.scale:
            raise InputError(
                f"its scale, {challenger.scale}, is not the champion's, {holder.scale}, so its "
                "answers would mean something else. Give the new scale a task of its own."
            )
        return {"challenger": challenger, "holder": holder or challenger.baseline or challenger}

    def _read(
        self,
        path: Path,
        encoding: str,
        predictors: dict[str, Predictor],
        named: dict[str, str | None],
    ) -> pd.DataFrame:
        official = (self.task.data.format, path.suffix.lower())
        if official == ("semeval-tweets", ".tsv"):
            return formats.read_tweets(path, self.task.scale)
        if official == ("semeval-headlines", ".json"):
            return formats.read_headlines(path, self.task.scale)
        if (pairs := self._theme_pairs(path, encoding, named)) is not None:
            return pairs
        scale, placeholders = self.task.scale, self.task.data.placeholders
        if sheet := sheet_in(path, encoding):
            named = named | {"label": named.get("label") or LABEL}
            placeholders = placeholders.with_missing(sheet.codes_on(scale))
        uses_aspect = any(each.uses_aspect for each in predictors.values())
        usual = predictors["challenger"].columns
        columns = LabelledColumns.of(usual, uses_aspect=uses_aspect, **named)
        table = read_table(path, list(columns.needed.values()), encoding=encoding)
        rows, set_aside = labelled_rows(columns.pick(table), scale, str(path), placeholders)
        if count := sum(set_aside.values()):
            self.lines.append(f"Set aside {count:,} rows with a blank text or no label.")
        return rows

    def _theme_pairs(
        self, path: Path, encoding: str, named: dict[str, str | None]
    ) -> pd.DataFrame | None:
        """A theme task's rows, from a file with columns for themes. --aspect says it has none."""
        params = self.workspace.params
        if named.get("aspect") or not (role := params.theme_task(self.name)):
            return None
        whole = params.tasks[role.whole_text]
        columns = {each: named.get(each) or whole.columns[each] for each in ("text", "label")}
        if sheet := sheet_in(path, encoding):
            sheet.check_scale(whole.scale)
            columns["label"] = named.get("label") or LABEL
        table = read_table(path, list(columns.values()), encoding=encoding)
        themes = LabelledThemes.of(table, columns, whole.scale, whole.data.placeholders, str(path))
        if not themes:
            raise InputError(
                f"{path} has no column such as `theme: NAME`, so it can't judge themes."
            )
        picked = pick_columns(themes.tables[role.part], COLUMNS)
        return labelled_rows(picked, self.task.scale, str(path), self.task.data.placeholders)[0]

    def _rows(self, folder: str, split: str) -> pd.DataFrame:
        if not (path := self.workspace.output(self.owner, folder, f"{split}.parquet")).exists():
            raise InputError(f"The prepared rows of {self.owner} are missing. Run `dvc repro`.")
        return pd.read_parquet(path)

    def _held_out(self, version: Version) -> pd.DataFrame:
        with self.versions.files(version) as folder:
            if not (path := folder / "artifacts" / "predictor" / evidence.HELD_OUT).exists():
                raise InputError(f"{version} has no held-out predictions. Use --on FILE.")
            return pd.read_parquet(path)


def _scores(verdict: gate.Verdict, challenger: str, holder: str) -> list[str]:
    resampled = {
        "groups": f"{verdict.units:,} groups",
        "texts": f"rows, because there are fewer than {ENOUGH_GROUPS} groups",
    }.get(verdict.unit, verdict.unit)
    return [
        f"  {verdict.challenger:z.4f}  {challenger}",
        f"  {verdict.holder:z.4f}  {holder}",
        f"The challenger's lead is {verdict.lead:+z.4f}, with a {LEVEL:.0%} interval of "
        f"{verdict.low:+z.4f} to {verdict.high:+z.4f}, resampling {resampled}.",
    ]

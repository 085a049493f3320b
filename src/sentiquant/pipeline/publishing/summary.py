"""How `dvc repro` ends: the challenger beside the champion and the baseline, and what to do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sentiquant.metrics.leaderboard import BASELINE, Leaderboard
from sentiquant.metrics.legend import legend
from sentiquant.pipeline.promotion.champions import ChampionStatus
from sentiquant.pipeline.tracking.records import Records
from sentiquant.pipeline.tracking.versions import Version
from sentiquant.scales import Scale

Facts = dict[str, Any]  # as in `Version.facts`


class _Column(NamedTuple):
    judged: str  # rows or shares
    metric: str
    split: str


@dataclass(frozen=True, kw_only=True)
class Summary:
    status: ChampionStatus
    challenger: Version
    champion: Version | None
    records: Records
    board: Leaderboard
    scale: Scale
    report: Path

    def __str__(self) -> str:
        contenders = self._contenders()
        ours = self.records.facts(self.board.best)
        columns = list(self._scores(ours))
        table = [
            ["", *(f"{column.judged} ({column.metric})" for column in columns)],
            ["", *(column.split for column in columns)],
        ]
        for title, facts in contenders.items():
            scores = self._scores(facts)
            figures = [f"{scores[column]:z.4f}" if column in scores else "-" for column in columns]
            table.append([title, *figures])
        lines = [*_aligned(table), *legend((column.metric for column in columns), self.scale)]
        if labellers := self.records.labellers:
            lines.append(labellers.meaning_of_scores)
        if any(_validated_on(facts) != ours["validated_on"] for facts in contenders.values()):
            lines.append("The champion's cv scores are from other rows, so they don't compare.")
        if ours["synthetic"]:
            lines.append("The data is synthetic.")
        lines += [f"Report: {self.report}", f"Next: {self._next_command(ours)}"]
        return "\n  ".join([f"{self.board.name}: {self.status.sentence}", *lines])

    def _next_command(self, ours: Facts) -> str:
        command = self.status.next_command
        if _is_agreement(ours) and command == f"sentiquant promote {self.board.name}":
            return f"{command} --on FILE, with rows that people labelled"
        return command

    def _contenders(self) -> dict[str, Facts]:
        challenger, champion = self.challenger, self.champion
        contenders = {_title("challenger", challenger): self.records.facts(self.board.best)}
        if champion and champion.number != challenger.number:
            contenders[_title("champion", champion)] = champion.facts
        return contenders | {BASELINE: self.records.facts(BASELINE)}

    def _scores(self, facts: Facts) -> dict[_Column, float]:
        first = "rows" if self.records.ranks_models else "shares"
        parts = [(first, facts), ("shares", facts.get("shares", {}))]
        shown = {"cv": "cv, agreement"} if _is_agreement(facts) else {}
        return {
            _Column(judged, part["metric"], shown.get(split, split)): score
            for judged, part in parts
            for split, score in part.get("scores", {}).items()
        }


def _is_agreement(facts: Facts) -> bool:
    return facts.get("cv_labels") == "teacher"


def _validated_on(facts: Facts) -> str | None:
    """An earlier release's hash of the data covered only the rows that validated a version."""
    return facts.get("validated_on", facts.get("data"))


def _title(role: str, version: Version) -> str:
    return f"{role}: {version.facts.get('system', 'unknown')}, version {version.number}"


def _aligned(table: list[list[str]]) -> list[str]:
    title_width, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return [
        "  ".join([title.ljust(title_width), *map(str.rjust, cells, widths)])
        for title, *cells in table
    ]

"""Saved views of the MLflow UI's table of runs, which by itself shows no scores.

The UI keeps each view as JSON in a tag of the experiment, and reads these keys from it.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sentiquant.pipeline.tracking.runs import CURRENT, WINNER
from sentiquant.storage import digest

KIND, SYSTEM, TRIAL = "kind", "system", "trial"
ROWS, DATA_HASH, STUDY = "rows", "data_hash", "study"
METRIC = "metric"  # the experiment's tag that names the deciding one
# The run's page sorts its charts by the part before the slash, capitals first.
LOSSES = {"train_loss": "Loss/training", "stopping_loss": "Loss/stopping"}
LOG10 = "log10_"  # starts the metric that plots a setting on a log scale, which the UI lacks
TAG_PREFIX = "mlflow.sharedViewState."
TRAINING_MODE = "workflowType=machine_learning"  # or the UI opens in its GenAI mode

_CURRENT_SYSTEMS = f"tags.{KIND} = '{SYSTEM}' and tags.{CURRENT} = 'true'"
_CHARTS, _CHARTS_A_ROW = "charts", 2
# The UI can't hide Created or Duration, so one is narrowed and the other goes last.
_NAME, _CREATED, _DURATION = "attributes.`Run Name`", "runDateAndNestInfo", "duration"


@dataclass(frozen=True)
class View:
    id: str
    name: str
    state: Mapping[str, Any]

    @property
    def tag(self) -> dict[str, str]:
        saved = {"name": self.name, "createdAt": 0, "state": json.dumps(self.state)}
        return {TAG_PREFIX + self.id: json.dumps(saved)}


def page(experiment_id: str, view_id: str = SYSTEM, *, charts: bool = False) -> str:
    """A view's address, relative to the UI's."""
    query = f"{TRAINING_MODE}&viewStateShareKey={view_id}"
    if charts:
        query += "&compareRunsMode=CHART"
    return f"#/experiments/{experiment_id}/runs?{query}"


@dataclass(frozen=True)
class Views:
    """An experiment's views. Each ranks its runs by the deciding metric in cross-validation."""

    metric: str
    lower_is_better: bool

    def systems(self) -> View:
        columns = [*self._scores, _tag(WINNER), _tag(ROWS), _tag(DATA_HASH)]
        charts = [_bars(f"{split}_{self.metric}") for split in ("cv", "test")]
        return self._view(SYSTEM, "Systems", _CURRENT_SYSTEMS, columns, charts)

    def all_systems(self) -> View:
        columns = [*self._scores, _tag(ROWS), _tag(DATA_HASH), _tag(CURRENT)]
        run_filter = f"tags.{KIND} = '{SYSTEM}'"
        charts = [_bars(f"cv_{self.metric}")]
        return self._view(f"{SYSTEM}-all", "Systems, earlier ones too", run_filter, columns, charts)

    def trials(
        self, system: str, study: str, tuned: Sequence[str], metrics: Collection[str]
    ) -> View:
        """A study's view. Parameters sort as text, so a setting's metric is shown if it has one."""
        numeric = [name for name in tuned if name in metrics]
        others = [name for name in tuned if name not in metrics]
        columns = [
            self._scores[0],
            *(f"metrics.`{name}`" for name in numeric),
            _tag(WINNER),
            *(f"params.`{name}`" for name in others),
        ]
        run_filter = f"tags.{STUDY} = '{study}' and tags.{CURRENT} = 'true'"
        score = f"cv_{self.metric}"
        axes = [LOG10 + name if LOG10 + name in metrics else name for name in numeric]
        charts = [*(_scatter(axis, score) for axis in axes), _bars(score)]
        view_id = f"{TRIAL}-{digest(system)}"  # a name can hold what a tag's key can't
        return self._view(view_id, f"Trials of {system}", run_filter, columns, charts)

    def losses(self, system: str, recorded: Sequence[str]) -> View:
        curves = [shown for loss, shown in LOSSES.items() if loss in recorded]
        chart = {
            "type": "LINE",
            "displayName": "Loss by epoch; lower is better",
            "metricKey": curves[0],
            "selectedMetricKeys": curves,
            "xAxisKey": "step",
            "scaleType": "linear",
            "xAxisScaleType": "linear",
            "lineSmoothness": 0,
        }
        run_filter = f"{_CURRENT_SYSTEMS} and tags.{SYSTEM} = '{system}'"
        view_id = f"loss-{digest(system)}"
        return self._view(view_id, f"Loss of {system}", run_filter, self._scores, [chart])

    @property
    def _scores(self) -> list[str]:
        return [f"metrics.`{split}_{self.metric}`" for split in ("cv", "test")]

    def _view(
        self,
        view_id: str,
        name: str,
        run_filter: str,
        columns: list[str],
        charts: list[dict[str, Any]],
    ) -> View:
        section = {"uuid": _CHARTS, "name": name, "display": True, "isReordered": True}
        state = {
            "searchFilter": run_filter,
            "orderByKey": self._scores[0],
            "orderByAsc": self.lower_is_better,
            "selectedColumns": columns,
            "columnOrder": [_NAME, _CREATED, *columns, _DURATION],
            "columnWidths": {_NAME: 170, _CREATED: 110} | {each: _width(each) for each in columns},
            "runsHiddenMode": "SHOW_ALL",
            "isAccordionReordered": True,
            "compareRunSections": [section | {"columns": min(len(charts), _CHARTS_A_ROW)}],
            "compareRunCharts": [
                chart | {"uuid": f"chart-{number}", "metricSectionId": _CHARTS}
                for number, chart in enumerate(charts)
            ],
        }
        return View(view_id, name, state)


def is_ours(tag: str) -> bool:
    """Whether a tag holds one of these views. Those that users save have random ids."""
    return tag.startswith(tuple(TAG_PREFIX + start for start in (SYSTEM, TRIAL, "loss-")))


def _tag(name: str) -> str:
    return f"tags.`{name}`"


def _bars(metric: str) -> dict[str, Any]:
    return {"type": "BAR", "metricKey": metric}


def _scatter(x: str, y: str) -> dict[str, Any]:
    return {
        "type": "SCATTER",
        "xaxis": {"type": "METRIC", "key": x},
        "yaxis": {"type": "METRIC", "key": y},
    }


def _width(column: str) -> int:
    """A column's width in pixels: enough for its name and the arrow that marks the order."""
    name = column.split("`")[1]
    return min(max(80, 40 + 7 * len(name)), 140)

"""Which settings mattered in a study."""

import warnings
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.importance import PedAnovaImportanceEvaluator

optuna.logging.set_verbosity(optuna.logging.ERROR)

_FEWEST_TRIALS = 6
_BEST_PART = 0.25  # Optuna's tenth would be one trial of a quick study


def importances(trials: list[dict[str, Any]], metric: str, sign: int) -> dict[str, float]:
    """Parts of 1, largest first: how far each setting's values in the best trials stand apart."""
    finished = [trial for trial in trials if not trial["pruned"]]
    if len(finished) < _FEWEST_TRIALS or len({trial["scores"][metric] for trial in finished}) < 2:
        return {}
    tried = {name: [t["settings"][name] for t in finished] for name in finished[0]["settings"]}
    varied = {name: _ranked(values) for name, values in tried.items() if len(set(values)) > 1}
    if len(varied) < 2:
        return {}
    study = optuna.create_study(direction="maximize")
    for number, trial in enumerate(finished):
        study.add_trial(
            optuna.trial.create_trial(
                params={name: ranks[number] for name, (ranks, _) in varied.items()},
                distributions={name: space for name, (_, space) in varied.items()},
                value=sign * trial["scores"][metric],
            )
        )
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        evaluator = PedAnovaImportanceEvaluator(target_quantile=_BEST_PART)
        return optuna.importance.get_param_importances(study, evaluator=evaluator)


def _ranked(values: list[Any]) -> tuple[list[int], BaseDistribution]:
    """Ranks suit any scale, and a first trial that lies outside the search's range.

    Beside numbers, None is no limit, and so the largest.
    """
    distinct = list(dict.fromkeys(values))
    space: BaseDistribution = CategoricalDistribution(range(len(distinct)))
    if all(value is None or type(value) in (int, float) for value in distinct):
        distinct.sort(key=lambda value: float("inf") if value is None else value)
        space = IntDistribution(0, len(distinct) - 1)
    return [distinct.index(value) for value in values], space

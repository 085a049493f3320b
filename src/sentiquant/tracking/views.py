"""Saved views of the MLflow UI's table of runs, which by itself shows no scores."""

import json

KIND, SYSTEM, TRIAL = "kind", "system", "trial"


def view_tags(metric: str, *, lower_is_better: bool) -> dict[str, str]:
    """The experiment tags in which the UI keeps its views: best first, with the deciding metric."""
    scores = [f"metrics.`{key}`" for key in (f"cv_{metric}", f"test_{metric}", "seconds")]
    tags = {}
    for kind in (SYSTEM, TRIAL):
        state = {
            "searchFilter": f"tags.{KIND} = '{kind}'",
            "orderByKey": scores[0],
            "orderByAsc": lower_is_better,
            "selectedColumns": [*scores, "params.`model`"],
        }
        view = {"name": f"{kind.title()}s", "createdAt": 0, "state": json.dumps(state)}
        tags[f"mlflow.sharedViewState.{kind}"] = json.dumps(view)
    return tags


def systems_page(experiment_id: str) -> str:
    query = f"workflowType=machine_learning&viewStateShareKey={SYSTEM}"
    return f"/#/experiments/{experiment_id}/runs?{query}"

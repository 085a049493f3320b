"""An experiment's description: a summary that is kept up to date, among users' notes.

The summary ends in a comment with its own hash, which the UI doesn't show. Text without a matching
hash was written or edited by a user, and is never changed.
"""

import re
from collections.abc import Callable
from urllib.parse import quote

from mlflow import MlflowClient
from mlflow.utils.mlflow_tags import MLFLOW_RUN_NOTE
from mlflow.utils.validation import MAX_EXPERIMENT_TAG_VAL_LENGTH

from sentiquant.console import say
from sentiquant.metrics.rows import LABEL_METRICS, row_metrics
from sentiquant.metrics.shares import SHARE_METRICS
from sentiquant.pipeline.tracking.views import TRAINING_MODE
from sentiquant.scales import make_scale
from sentiquant.storage import digest

_SIGNATURE = "<!-- end of sentiquant's summary {} -->"
_SIGNED = re.compile("^(.*?)" + _SIGNATURE.format(r"(\w+)"), re.MULTILINE)

_METRICS = [LABEL_METRICS, row_metrics(make_scale("0..1")), SHARE_METRICS]
_MEANING = "|".join(re.escape(each.meaning) for metrics in _METRICS for each in metrics.values())
_VIEW = r"\(#/experiments/\d+/runs\?[\w=&-]+\)"
# Earlier releases didn't sign the summary, so it is known by its exact wording.
_UNSIGNED = re.compile(
    rf"^Best: [\w+.-]+ \(\[ranking\]{_VIEW}\)\. "
    r"\w+, (higher|lower) is better: cv -?\d+\.\d{4}(, test -?\d+\.\d{4})?\. "
    r"(It does not beat the baseline\. )?"
    rf"(\[(Its trials|Loss of [\w+.-]+)\]{_VIEW}\. )*"
    rf"\w+: ({_MEANING})\. "
    r"cv: cross-validation, which chose the best\.",
    re.MULTILINE,
)

_NO_CHAMPION = "No champion."
_CHAMPION = re.compile(rf"{re.escape(_NO_CHAMPION)}|Champion: \[.*?\]\(.*?\)\.")


def champion_sentence(name: str, number: int | None) -> str:
    """A link to the champion's card. The UI has no address for an alias, so it names a version."""
    if number is None:
        return _NO_CHAMPION
    card = f"#/models/{quote(name)}/versions/{number}?{TRAINING_MODE}"
    return f"Champion: [version {number}]({card})."


def write_summary(client: MlflowClient, name: str, summary: str) -> None:
    _rewrite(client, name, lambda _: summary)


def link_champion(client: MlflowClient, name: str, number: int | None) -> None:
    _rewrite(client, name, lambda summary: _CHAMPION.sub(champion_sentence(name, number), summary))


def _rewrite(client: MlflowClient, name: str, change: Callable[[str], str]) -> None:
    """Change the summary. The description is read afresh, as a user may just have edited it."""
    experiment = client.get_experiment_by_name(name)
    if not experiment or experiment.lifecycle_stage != "active":
        return
    old = experiment.tags.get(MLFLOW_RUN_NOTE, "")
    before, summary, after = _split(old)
    if not (summary := change(summary)):
        return
    new = before + summary + _SIGNATURE.format(digest(summary)) + after
    if len(new) > MAX_EXPERIMENT_TAG_VAL_LENGTH:
        say(f"{name}: its description in MLflow has no room for the summary. Shorten your notes.")
        new = (before + after).removeprefix("\n\n")
    if new != old:
        client.set_experiment_tag(experiment.experiment_id, MLFLOW_RUN_NOTE, new)


def _split(description: str) -> tuple[str, str, str]:
    """The text before the summary, the summary and the text after it. A missing one goes first."""
    signed = list(_SIGNED.finditer(description))
    for found in signed:
        if digest(found[1]) == found[2]:
            return description[: found.start()], found[1], description[found.end() :]
    if not signed and (unsigned := _UNSIGNED.search(description)):
        return description[: unsigned.start()], unsigned[0], description[unsigned.end() :]
    return "", "", f"\n\n{description}" if description else ""

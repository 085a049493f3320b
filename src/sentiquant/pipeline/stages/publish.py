"""Put whatever MLflow lacks into it, from DVC's outputs alone, and print a summary.

No earlier stage touches MLflow. So a stage restored from the cache, a deleted database or a server
that was down all end the same way: the next `dvc repro` publishes, and trains nothing.
"""

from filelock import FileLock

from sentiquant.console import say
from sentiquant.pipeline.publishing.receipt import Receipt
from sentiquant.pipeline.workspace.folder import Workspace


def run(workspace: Workspace, key: str | None = None) -> None:
    tasks = [key] if key else list(workspace.params.tasks)
    with FileLock(workspace.home / "mlflow.db.publishing"):
        receipt = Receipt(workspace, tasks)
        if not (summary := receipt.read()):
            from sentiquant.pipeline.publishing.publisher import publish  # MLflow is slow to import

            summary = publish(workspace, tasks)
            receipt.write(summary)
    say(summary)

"""`predict` on a large file, with two workers against one."""

from pathlib import Path

from benchmarks import tweets
from benchmarks.speed.timing import ratio, seconds
from tests.workspaces import shell

ROWS = 4_000_000


def measure(scratch: Path) -> dict:
    file, model = tweets.large_file(scratch / "in.parquet", ROWS), tweets.five_point_model(scratch)

    def predict(workers: int) -> float:
        options = ["--model", model, "--workers", workers, "-o", f"parts-{workers}/"]
        return seconds(lambda: shell(scratch, "sentiquant", "predict", file, *options))

    return {"workers": ratio(predict(2), predict(1)) | {"rows": ROWS}}

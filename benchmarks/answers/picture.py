"""`python -m benchmarks.answers.picture`: the top of a report, for the README."""

import tempfile
from pathlib import Path

from benchmarks.answers import airlines
from benchmarks.publishing import ROOT
from tests.browser import window

WIDTH = 1100
THEMES = {  # as in the tutorial
    "Cancellations": ["cancelled", "rebook"],
    "Delays": ["late", "delay"],
    "Time on hold": ["on hold", "phone", "call"],
    "Luggage": ["bag", "luggage"],
    "Refunds": ["refund", "voucher", "fee"],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, window(WIDTH) as page:
        model, rows = airlines.trained(Path(scratch))
        file, sheet = airlines.audited(model, rows, labels=300, seed=0)
        report = Path(scratch, "report.html")
        model.quantify(
            file.rename(columns={"group": "airline"}),
            "airline",
            date="day",
            every="day",
            audit=sheet,
            themes=THEMES,
            report=report,
            title="Tweets to six airlines",
            examples=0,  # so that it shows none of the corpus's text
        )
        page.goto(report.as_uri())
        height = page.get_by_text("A band is the range").bounding_box()["y"]
        top = {"x": 0, "y": 0, "width": WIDTH, "height": height}
        page.screenshot(path=ROOT / "docs/pictures/report.png", clip=top, full_page=True)


if __name__ == "__main__":
    main()

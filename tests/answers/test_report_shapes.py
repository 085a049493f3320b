"""Reports and workbooks of seeded random files, with random options."""

import html
import re
from pathlib import Path

import numpy as np
import pytest

from tests.complaints import complaints
from tests.reports import opening

OPTIONS = [
    ["--label=stars", "--predicted=stars", "--predicted=stars --audit-column=checked"],
    [
        "--scale=1,2,3,4,5",
        "--scale=1..5",
        "--scale=5,4,3,2,1 --measure=mean",
        "--scale=1,2,3,4,5 --measure=3",
    ],
    ["", "--by=shop", "--by=shop", "--by=shop --by=subject"],
    ["", "", "--weight=weight", "--respondent=person", "--census"],
]
PERIODS = ["", *(f"--date=on --every={each}" for each in ("day", "month", "quarter", "year"))]
FIGURE = r"[−+]\d+|<?\d+%|\d\.\d\d"


def ragged_file(rng):
    """Months of very unequal sizes and moods, with some blanks and some copies."""
    count = rng.choice([1, 40, 700, 2500], p=[0.05, 0.15, 0.4, 0.4])
    shops = [f"shop {number}" for number in range(rng.choice([1, 3, 40]))]
    frame = complaints(count, int(rng.integers(1000)), shops=shops)
    month = rng.choice(12, count, p=rng.dirichlet(np.full(12, rng.choice([0.2, 5]))))
    sourness = rng.random((12, 2))[month, (frame["shop"] == "shop 0").astype(int)] ** 2

    def some(part):
        return rng.random(count) < part

    stars = frame["stars"].mask(some(sourness), 1)
    return frame.assign(
        stars=stars,
        checked=stars.where(some(0.2 if count > 50 else 1)),
        text=frame["text"].mask(some(rng.choice([0, 0.3])), rng.choice(["", "#viral"])),
        shop=frame["shop"].mask(some(0.05), ""),
        on=np.where(some(0.05), "", [f"2024-{1 + each:02}-15" for each in month]),
        weight=rng.uniform(0.2, 3, count),
        person=rng.integers(count // 2 + 1, size=count),
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(16))
def test_every_figure_of_the_opening_is_in_a_table(cli, seed):
    rng = np.random.default_rng(seed)
    frame = ragged_file(rng)
    frame.to_csv("in.csv", index=False)
    has_both_sides = frame["on"].between("2024", "2024-07").any() and frame["on"].max() > "2024-07"
    periods = [*PERIODS, "--date=on --split-at=2024-07-01"] if has_both_sides else PERIODS
    options = " ".join(rng.choice(each) for each in [*OPTIONS, periods]).split()
    code, _, said = cli("quantify", "in.csv", *options, "--report=r.html", "-o", "answers.xlsx")
    assert code == 0, said

    page = Path("r.html").read_text("utf-8")
    told, body = " ".join(opening(page).values()), re.search("(?s)<main>.*</main>", page)[0]
    assert "--" not in told and not re.search(r"\b(nan|inf|None)\b", body)
    cells = html.unescape(" ".join(re.findall(r"(?s)<td\b.*?</td>", page)))
    ends = {f"{end}%" for both in re.findall(r"(\d+)–(\d+)", cells) for end in both} | {"<1%"}
    # These two sentences add up a table's shares, and count copies.
    told = re.sub(r"That is \S+ “.*?minus.*?\.|One (text|respondent) has .*?\. ", "", told)
    assert set(re.findall(FIGURE, told)) <= set(re.findall(FIGURE, cells)) | ends

import json
import re

import pandas as pd
import pytest

from tests import workspaces
from tests.browser import BROWSER, visit

HOSTILE = "<img src=x onerror=document.title='run'>"

# The report forbids scripts, so a page around it does the measuring.
MEASURE = """<iframe id=f src=report.html width=1100></iframe><script>f.onload = () => {
  const page = f.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(details => details.open = true);
  const box = element => element.getBoundingClientRect(), centre = box => box.x + box.width / 2;
  const bars = all(".track").map(track => [track, ...track.children].map(box));
  document.body.textContent = JSON.stringify({
    images: all("img").length,
    overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    bars: bars.length,
    thinnest: Math.min(...bars.map(([track]) => track.height)),
    overall: bars[0].slice(1).map(piece => 2 * piece.width / bars[0][0].width),
    offCentre: Math.max(...bars.map(bar => Math.abs(centre(bar[2]) - centre(bar[0])))),
  });
}</script>"""


@pytest.fixture
def report(cli, exported, tmp_path):
    table = workspaces.reviews(2000, seed=3, groups=500)
    table["On"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(table.index % 60, "D")
    table.loc[:9, ["Review", "Product"]] = f"superb lovely great {HOSTILE}"
    table.to_csv(tmp_path / "in.csv", index=False)
    options = ["--by", "Product", "--date", "On", "--every", "week", "--examples", 500]
    code, *_ = cli(
        "quantify",
        tmp_path / "in.csv",
        "--model",
        exported,
        *options,
        "--report",
        tmp_path / "report.html",
    )
    assert code == 0
    return tmp_path / "report.html"


def test_reports_are_one_file_in_which_text_stays_text(report, trained):
    shares, pipeline = report.read_text(), (trained / "outputs/shop/report.html").read_text()
    assert "<img" not in shares and "&lt;img src=x" in shares
    assert "shop (svm)" in shares
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", shares + pipeline)
    assert re.findall(r'<img alt="([^"]+)"', pipeline) == [
        "shop: leaderboard",
        "svm: calibration",
        "svm: confusion",
        "svm: tuning",
        "shop-shares: leaderboard",
        "pcc: shares",
    ]


@pytest.mark.skipif(not BROWSER, reason="needs Chromium on the PATH")
@pytest.mark.filterwarnings("ignore:Drift")
def test_500_groups_stay_readable_in_a_browser(report, exported, tmp_path):
    import sentiquant

    (tmp_path / "measure.html").write_text(MEASURE)
    page = (tmp_path / "measure.html").as_uri()
    dom = visit(page, "--allow-file-access-from-files", "--dump-dom")
    found = json.loads(re.search(r"<body>(.*)</body>", dom, re.S)[1])
    shares = sentiquant.load(exported).quantify(pd.read_csv(tmp_path / "in.csv"))["share"]
    assert (found["images"], found["overflow"], found["bars"]) == (0, False, 1 + 501 + 9)
    assert found["thinnest"] >= 15 and found["offCentre"] < 1
    assert found["overall"] == pytest.approx(shares.tolist(), abs=0.005)

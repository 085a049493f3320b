import html
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentiquant
from tests import workspaces
from tests.browser import BROWSER, window
from tests.complaints import complaints, with_more_late_parcels

in_a_browser = pytest.mark.skipif(not BROWSER, reason="needs Chromium on the PATH")


def report(model, frame, by=None, **options):
    with warnings.catch_warnings(action="ignore"):
        model.quantify(frame, by, report="r.html", **options)
    return Path("r.html").read_text("utf-8")


def opening(page):
    items = re.search(r'<ul class="opening">(.*?)</ul>', page, re.S)[1]
    return [html.unescape(item) for item in re.findall(r"<li[^>]*>(.*?)</li>", items)]


@pytest.fixture
def many_shops():
    """60 alike, a small one that is clearly the worst, and two of seven reviews at the extremes."""
    rng = np.random.default_rng(0)
    sizes = {
        **{f"shop {n}": 80 for n in range(60)},
        "Épicerie": 40,
        "seven best": 7,
        "seven bad": 7,
    }
    frame = pd.DataFrame({"shop": np.repeat(list(sizes), list(sizes.values()))})
    usual = pd.Series(rng.integers(3, 6, len(frame)))
    return frame.assign(
        stars=frame["shop"].map({"Épicerie": 2, "seven best": 5, "seven bad": 1}).fillna(usual)
    )


def test_it_opens_with_the_figure_and_the_ends_of_the_ranking(stars, two_shops):
    page = report(stars, two_shops, "shop", title="Spring <sales>", census=True)
    assert opening(page) == [
        "Across 400 texts, the net score is +20: 50% “4” or “5” minus 30% “1” or “2”.",
        "By shop, A does worst at −40, and B best at +80.",
        "The figures count the rows' own labels, so nothing in them is estimated.",
    ]
    assert opening(report(stars, two_shops, "shop"))[1:] == [
        "By shop, A does worst at −40 (−49 to −30), and B best at +80 (+75 to +84).",
        "The figures count the rows' own labels, and the intervals allow for chance in them.",
    ]
    assert "<h1>Spring &lt;sales&gt;</h1>" in page
    assert "A does worst at 60%, and B best at 0%" in report(
        stars, two_shops, "shop", combine="sad=1,2", census=True
    )
    grades = sentiquant.load(label="stars", scale=[5, 4, 3, 2, 1])
    assert "B does worst at 4.20" in report(grades, two_shops, "shop", measure="mean")


def test_it_says_what_changed_and_which_theme_is_behind_it(stars):
    frame = with_more_late_parcels()
    page = report(stars, frame, "shop", date="on", every="month", measure="mean")
    before, after = frame.groupby(frame["on"] > "2024-03")["stars"].mean()
    _, groups, change, cause, behind, heaviest, trust = opening(page)
    assert cause.startswith("That is a change within the groups")
    assert "the rows' own labels" in trust
    assert "no two groups can be told apart" in groups
    assert change.startswith(f"The mean fell from {before:.2f} to {after:.2f} in March 2024")
    assert re.match(
        r"Behind that change, unhappy texts that mention “[^”]*courier[^”]*” rose", behind
    )
    assert re.fullmatch(r"Unhappy texts most often mention “[^”]*courier[^”]*” \(.*\)\.", heaviest)
    assert "Nobody has checked the themes" in trust
    headings = re.findall(r"<h2[^>]*>(.*?)</h2>", page)
    assert headings[:3] == ["By shop", "By month", "What the texts are about"]
    assert headings[-1] == "How these figures were made"


def test_it_says_when_nothing_can_be_told_apart(stars):
    frame = complaints(600).assign(
        stars=[1, 1, 5, 5] * 150, on=["2024-01-01"] * 300 + ["2024-01-02"] * 300
    )
    said = opening(report(stars, frame, "shop", date="on", every="day"))
    assert "no two groups can be told apart" in said[1] and "No change" in said[2]
    assert "none is known to stand out" in said[3] and len(said) == 5


def test_uncorrected_answers_name_no_best_or_worst(two_shops):
    page = report(sentiquant.load(predicted="stars"), two_shops, "shop")
    said = " ".join(opening(page))
    assert "uncorrected" in said and "worst" not in said and "These shares are uncorrected" in page


def test_no_text_is_quoted_with_no_examples(stars):
    frame = complaints(200)
    assert any(text in report(stars, frame) for text in frame["text"])
    page = report(stars, frame, examples=0)
    assert not any(text in page for text in frame["text"])


def test_it_says_that_a_model_is_of_synthetic_data_and_names_it_last(shop, exported):
    frame = workspaces.reviews(60, seed=2)
    assert "synthetic" not in report(sentiquant.load(exported), frame)
    workspaces.change(shop, "tasks.shop.data.synthetic", True)
    workspaces.run_stages(shop, last="select")
    page = report(sentiquant.load(shop / "outputs/shop/selection/shop/svm"), frame)
    findings, method = page.split("How these figures were made")
    assert "trained on synthetic data" in findings and "svm" not in findings and "svm" in method


def test_a_report_changes_no_figure(exported):
    model, frame = sentiquant.load(exported), workspaces.reviews(400, seed=2)
    plain, beside = (
        model.quantify(frame, "Product", sample=20, report=to) for to in (None, "r.html")
    )
    pd.testing.assert_frame_equal(plain, beside, check_exact=True)


@in_a_browser
def test_groups_can_be_sorted_and_searched_and_the_worst_is_first(stars, many_shops):
    assert "Épicerie looks worst" in opening(report(stars, many_shops, "shop"))[1]
    with window(1100) as page:
        page.goto(Path("r.html").resolve().as_uri())
        ranked, too_small = (
            page.locator("#ranking tbody").nth(n).locator("th:visible") for n in (0, 1)
        )
        assert ranked.first.inner_text() == "Épicerie" and ranked.count() == 61
        assert too_small.all_inner_texts() == ["seven bad", "seven best"]
        page.select_option("select", label="name")
        assert ranked.all_inner_texts()[:4] == ["Épicerie", "shop 0", "shop 1", "shop 2"]
        page.select_option("select", label="best first")
        assert ranked.last.inner_text() == "Épicerie"
        page.fill("input", "EPIC")
        assert (ranked.all_inner_texts(), too_small.count()) == (["Épicerie"], 0)


CUT_OFF = """() => {
  document.querySelectorAll("details").forEach(details => details.open = true);
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), cut = [];
  while (walker.nextNode()) {
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    for (const box of range.getClientRects())
      if (box.width && (box.left < 0 || box.right > innerWidth)) cut.push(walker.currentNode.data);
  }
  return cut;
}"""


@in_a_browser
def test_on_a_phone_every_figure_can_be_read(exported):
    frame = with_more_late_parcels().assign(llm=lambda rows: rows["stars"])
    frame["shop"] = frame["shop"].replace("Borvik", "B" * 80)
    model = sentiquant.load(predicted="llm")
    sheet = model.audit(frame, total=60)
    report(model, frame, "shop", date="on", every="month", audit=sheet.assign(label=sheet["stars"]))
    with window(390) as page:
        page.goto(Path("r.html").resolve().as_uri())
        assert page.evaluate(CUT_OFF) == []
        assert (
            page.locator("#ranking tbody tr").first.locator(".shares .figure:visible").count() == 5
        )
        chart = page.locator(".chart").first
        assert chart.locator(".date").all_inner_texts() == ["Jan\n2024", "Feb", "Mar", "Apr"]
        chart.locator(".point > i").nth(2).click()
        shown = chart.locator(".point span:visible").inner_text()
        assert re.fullmatch(r"2024-03-01: −\d+ \(−\d+ to −\d+\), 400 texts", shown)


@in_a_browser
def test_it_reads_without_scripts_and_prints_every_group(stars, many_shops):
    Path("plain.html").write_text(
        re.sub(r"(?s)<script>.*</script>", "", report(stars, many_shops, "shop"))
    )
    with window(720) as page:
        page.goto(Path("plain.html").resolve().as_uri())
        assert page.locator("#ranking tbody tr:visible").count() == 63
        assert not page.locator("input").is_visible()
        page.emulate_media(media="print")
        assert page.locator(".long").evaluate("box => box.scrollHeight <= box.clientHeight + 1")
        assert page.evaluate(CUT_OFF) == []


def test_small_groups_are_told_apart_if_they_can_be_but_not_ranked(stars):
    shops = ["one review"] + ["poor"] * 25 + ["fine"] * 25
    frame = pd.DataFrame({"shop": shops, "stars": [1] + [1] * 22 + [3] * 3 + [5] * 25})
    page = report(stars, frame, "shop")
    assert opening(page)[1].startswith(
        "By shop, poor at −88 (−95 to −71) differs from fine at +100 ("
    )
    assert re.findall(r'data-name="(.*?)"', page) == ["poor", "one review", "fine"]


def test_a_dip_is_told_by_its_start(stars):
    days = [[1, 5] * 100, [1, 1, 1, 5] * 100, *[[1, 5] * 100] * 4]
    frame = pd.DataFrame(
        {"on": f"2024-01-0{day}", "stars": each}
        for day, own in enumerate(days, 1)
        for each in own * 3
    )
    assert opening(report(stars, frame, date="on", every="day"))[1] == (
        "The net score fell from 0 to −50 on 2 January 2024, and then rose on 3 January 2024."
    )

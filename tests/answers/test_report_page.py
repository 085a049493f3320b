"""A report in a real browser: on a screen, on a phone and on paper."""

import io
import re
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import sentiquant
from tests.browser import BROWSER, window
from tests.complaints import complaints, with_more_late_parcels
from tests.reports import opening, report

pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium on the PATH")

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


def address(name="r.html"):
    return Path(name).resolve().as_uri()


def printed(page):
    """The text of each A4 page."""
    pdf = PdfReader(io.BytesIO(page.pdf(format="A4", margin={"left": "1cm", "right": "1cm"})))
    return [" ".join(normalize("NFKC", each.extract_text()).split()) for each in pdf.pages]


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


def test_groups_can_be_sorted_and_searched_and_the_controls_stay_in_step(stars, many_shops):
    assert "Épicerie does worst" in opening(report(stars, many_shops, "shop"))["Who"]
    Path("other.html").write_text("Elsewhere")
    with window(1100) as page:
        page.goto(address())
        ranked, too_small = (
            page.locator("#ranking tbody").nth(n).locator("th:visible") for n in (0, 1)
        )
        assert ranked.first.inner_text() == "Épicerie" and ranked.count() == 61
        assert too_small.all_inner_texts() == ["seven bad", "seven best"]
        page.select_option("select", label="name")
        assert ranked.all_inner_texts()[:4] == ["Épicerie", "shop 0", "shop 1", "shop 2"]
        page.select_option("select", label="most texts")
        assert ranked.last.inner_text() == "Épicerie"
        page.select_option("select", label="best first")
        page.fill("input", "E")
        page.goto(address("other.html"))
        page.go_back()
        page.locator("output", has_text="3 of 63").wait_for()
        assert page.input_value("select") == "rank -1"
        assert page.inner_text("#order") == "The best comes first."
        assert ranked.all_inner_texts() == ["Épicerie"]
        assert too_small.all_inner_texts() == ["seven best", "seven bad"]


def test_after_a_search_every_group_is_printed_under_its_headings(stars, many_shops):
    report(stars, many_shops, "shop")
    with window(1100) as page:
        page.goto(address())
        page.fill("input", "EPIC")
        assert page.locator("#ranking tbody tr:visible").count() == 1
        pages = printed(page)
    with_shops = [each for each in pages if re.search(r"shop \d+ \+", each)]
    assert len(set(re.findall(r"shop \d+ \+", " ".join(pages)))) == 60
    assert len(with_shops) > 1 and all("Shares Texts" in each for each in with_shops)


def test_without_scripts_a_group_opens_and_closes_and_prints_alone(stars):
    report(stars, with_more_late_parcels(), "shop", date="on", every="month")
    with window(1100, java_script_enabled=False) as page:
        page.goto(address())
        assert not page.locator("input").is_visible()
        whole = " ".join(printed(page))
        assert "The figures for each month" in whole and re.search(r"March 2024 \W*\d+", whole)

        page.locator("#themes-by-group").get_by_role("link", name="Borvik").click()
        opened = page.locator("article:visible")
        assert opened.locator("h2").inner_text() == "Borvik"
        assert opened.locator(".chart").is_visible() and "Its themes" in opened.inner_text()
        about = opened.locator(".quotes small").all_inner_texts()
        assert len(about) == 10 and all(re.search(r"Borvik · 15 \w+ 2024$", x) for x in about)
        page.get_by_role("link", name="Back to the report").click()
        assert opened.count() == 0
        assert 0 < page.locator("#themes-by-group").bounding_box()["y"] < 800  # its place is kept

        page.go_back()
        alone = " ".join(printed(page))
        assert "Its complaints" in alone and "Zentra" not in alone


def test_on_a_phone_every_figure_can_be_read():
    shops = ["B" * 80, *(f"Shop number {number}" for number in range(7))]
    frame = with_more_late_parcels().assign(llm=lambda rows: rows["stars"], shop=shops * 200)
    model = sentiquant.load(predicted="llm")
    sheet = model.audit(frame, total=60)
    report(model, frame, "shop", date="on", every="month", audit=sheet.assign(label=sheet["stars"]))
    with window(390) as page:
        page.goto(address())
        assert page.evaluate(CUT_OFF) == []
        assert page.locator("#ranking tbody tr").first.locator(".shares b:visible").count() == 5
        chart = page.locator(".chart").first
        assert chart.locator(".date").all_inner_texts() == ["Jan\n2024", "Feb", "Mar", "Apr"]
        chart.locator("i").nth(2).click()
        shown = chart.locator("p:visible").inner_text()
        assert re.fullmatch(r"March 2024: −\d+ \(−\d+ to −\d+\), 400 texts", shown)
        page.goto(address() + "#g0")
        assert page.evaluate(CUT_OFF) == []
        page.goto(address())
        page.set_viewport_size({"width": 718, "height": 800})  # A4, less its margins
        page.emulate_media(media="print")
        assert page.evaluate(CUT_OFF) == []


def test_a_training_report_prints_its_last_column_and_its_closed_sections(trained):
    with window(718) as page:
        page.goto(address(trained / "outputs/shop/report.html"))
        closed, sections = (
            page.locator(each).count() for each in ("details:not([open])", "details")
        )
        assert closed and " ".join(printed(page)).count("Clearly ahead of") >= sections
        page.evaluate(  # as many metrics as any task has
            """document.querySelectorAll(".wide tr").forEach(row => {
              while (row.cells.length < 12) row.append(row.lastElementChild.cloneNode(true));
            })"""
        )
        page.emulate_media(media="print")
        assert page.evaluate(CUT_OFF) == []


@pytest.mark.slow
def test_each_of_3000_groups_opens_in_a_file_of_under_5_mb(stars):
    shops = [f"Lebensmittelgeschäft an der Hauptstraße, Nummer {number}" for number in range(3000)]
    frame = complaints(120_000, shops=shops)
    rng = np.random.default_rng(0)
    frame["on"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(
        rng.integers(365, size=len(frame)), "D"
    )
    report(stars, frame, "shop", date="on", every="week")
    assert Path("r.html").stat().st_size < 5_000_000
    with window(1100, java_script_enabled=False) as page:
        page.goto(address())
        assert page.locator("#ranking tbody a").count() == 3000
        assert page.locator("article:has(svg):has(.complaint):has(.praise)").count() == 3000
        link = page.locator("#ranking tbody a").nth(1500)
        name = link.inner_text()
        link.click()
        opened = page.locator("article:visible").inner_text()
        assert opened.startswith(name) and "Complaints: “" in opened and " 2024" in opened

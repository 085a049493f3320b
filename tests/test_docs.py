import os
import re
from pathlib import Path

import pytest

from sentiquant.analysis.scorers.hub import OFF_THE_SHELF
from sentiquant.errors import InputError
from sentiquant.text.encoders.origin import Origin
from tests.reports import opening
from tests.workspaces import ROOT, shell

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


@pytest.mark.slow
@pytest.mark.skipif("SENTIQUANT_DATA" not in os.environ, reason="needs the airline tweets")
def test_the_tutorial_as_it_is_printed(tmp_path, score_cache, preloaded):
    try:
        Origin.of(OFF_THE_SHELF).weights(allow_pickle=False)
    except InputError:
        pytest.skip("needs the Hugging Face Hub")
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    unattended = [block for block in blocks if not block.startswith("sentiquant label")]
    script = "\n".join(unattended).replace("~/", f"{tmp_path}/")
    printed = shell(ROOT, "sh", "-ec", script).stdout

    assert "uncorrected" in printed and "Promoted: airlines/" in printed
    assert re.search(r"^US Airways,Virgin America,-0\.\d+,.*,True$", printed, re.MULTILINE)
    first = " ".join(opening(Path(tmp_path, "airlines", "first.html").read_text("utf-8")).values())
    quoted = [line.removesuffix(" …") for line in re.findall("^> (.*)", page, re.MULTILINE)]
    assert quoted and [line for line in quoted[:-1] if line not in first] == []
    assert "“Time on hold” rose" in first and "“Cancellations” rose" in first
    report = Path(tmp_path, "airlines", "report.html").read_text("utf-8")
    assert "US Airways looks worst" in report and "those in themes.txt" in report

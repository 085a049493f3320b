"""Which texts a report quotes, and with what."""

import html
import re

import numpy as np
import pandas as pd

from tests.complaints import complaints
from tests.reports import report


def quotes(page):
    found = re.findall(r'(?s)<li class="\w+"><span dir="auto">(.*?)</span>\s*<small>(.*?)<', page)
    return {(html.unescape(text), about) for text, about in found}


def test_no_text_is_quoted_with_no_examples(stars):
    frame = complaints(400, shops=[f"shop {number}" for number in range(40)])
    assert any(text in report(stars, frame, "shop") for text in frame["text"])
    page = report(stars, frame, "shop", examples=0)
    assert not any(text in page for text in frame["text"])


def test_a_quote_has_its_group_its_day_and_the_part_that_matters(stars):
    """Only the last date shows that the day comes first."""
    texts = ["We came on foot. The soup was cold.", "We came on foot and the soup was good"]
    frame = pd.DataFrame(
        {
            "text": texts,
            "stars": [1, 5],
            "shop": ["A", "B"],
            "on": ["02/03/2024", "25/03/2024 10:30"],
        }
    )
    page = report(stars, frame, "shop", date="on", every="year", themes={"Food": ["soup"]})
    assert quotes(page.partition("</main>")[0]) == {
        ("We came on foot. <mark>The soup was cold.</mark>", "Unhappy text · A · 2 March 2024"),
        (texts[1], "Happy text · B · 25 March 2024"),
    }


def test_noise_is_not_quoted_where_there_are_typical_texts(stars):
    rng = np.random.default_rng(0)
    mashed = ["".join(rng.choice(list("asdfghjkl "), 70)) for _ in range(60)]
    noise = [*mashed[:30], *(f"parcel {each}" for each in mashed[30:]), "parcel " * 12, "!?" * 40]
    frame = pd.concat(
        [pd.DataFrame({"text": noise, "stars": 1, "shop": "Borvik"}), complaints(400)]
    )
    for themes in ({"Post": ["parcel"]}, None):
        quoted = {text for text, _ in quotes(report(stars, frame, "shop", themes=themes))}
        assert len(quoted) > 10 and quoted <= set(frame["text"][len(noise) :])


def test_a_much_praised_theme_still_has_a_complaint_quoted(stars):
    texts = [f"The soup was good on day {number}" for number in range(50)] + ["The soup was cold"]
    frame = pd.DataFrame({"text": texts, "stars": [5] * 50 + [1]})
    assert (texts[-1], "Unhappy text") in quotes(report(stars, frame, themes={"Food": ["soup"]}))

"""Writing a report, and reading it back."""

import html
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd


def report(model, frame, by=None, **options):
    with warnings.catch_warnings(action="ignore"):
        model.quantify(frame, by, report="r.html", **options)
    return Path("r.html").read_text("utf-8")


def opening(page):
    """Each paragraph, by its topic."""
    items = re.search(r'(?s)<ul class="opening">(.*?)</ul>', page)[1]
    paragraphs = re.findall(r"<b>(.*?)</b> <span[^>]*>(.*?)</span>", items)
    return {topic: html.unescape(text) for topic, text in paragraphs}


def table_in(page, element):
    """The text of each cell of the first table in or after the element with this id."""
    table = page.partition(f'id="{element}"')[2].partition("</table>")[0]
    return [
        [
            html.unescape(re.sub("<.*?>", "", cell))
            for cell in re.findall(r"(?s)<t[hd]\b.*?>(.*?)</t[hd]>", row)
        ]
        for row in table.split("<tr")[1:]
    ]


def rated(*cells):
    """Each cell is a date, a shop, its number of rows, and their net score in points."""
    rows = [
        (day, shop, 5 if row < round(count * (100 + net) / 200) else 1)
        for day, shop, count, net in cells
        for row in range(count)
    ]
    return pd.DataFrame(rows, columns=["on", "shop", "stars"])


def monthly(nets, count=400, shop="A"):
    """Cells for `rated`, from January 2024 on."""
    days = pd.date_range("2024-01-01", periods=len(nets), freq="MS").astype(str)
    return list(zip(days, [shop] * len(nets), np.resize(count, len(nets)), nets, strict=True))

"""Skipping the extra header rows that survey tools write."""

import re
from collections.abc import Callable, Iterator

import pandas as pd

from sentiquant.files.cells import as_text
from sentiquant.spelling import one_spelling

_IMPORT_ID = re.compile(r"""\{\s*["']importid["']""")
_QUALTRICS_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid"}
QUESTION_ROWS = "question rows"  # the key in the first chunk's `attrs` for those that were skipped


def without_question_rows(
    chunks: Iterator[pd.DataFrame], note: Callable[[str], None]
) -> Iterator[pd.DataFrame]:
    first = next(chunks)
    header = [one_spelling(name) for name in first.columns]
    rows = [[one_spelling(c) for c in as_text(row)] for _, row in first.iloc[:2].iterrows()]
    for tool, count in [("Qualtrics", _qualtrics), ("SurveyMonkey", _survey_monkey)]:
        if rows and (skipped := count(header, rows)):
            numbers = " and ".join(map(str, first.index[:skipped]))
            noun = "rows" if skipped > 1 else "row"
            note(f"skipped {skipped} extra header {noun} of a {tool} export ({noun} {numbers}).")
            questions, first = first.iloc[:skipped], first.iloc[skipped:]
            first.attrs[QUESTION_ROWS] = questions.to_dict("list")
            break
    yield first
    yield from chunks


def _qualtrics(header: list[str], rows: list[list[str]]) -> int:
    """Count Qualtrics' extra rows: the questions, then the import ids, which .xlsx files lack."""
    for number, row in enumerate(rows, 1):
        if any(map(_IMPORT_ID.match, row)):
            return number
    below = {n: cell for n, cell in zip(header, rows[0], strict=True) if n in _QUALTRICS_COLUMNS}
    # In another language, each of these columns still has words of its own, and no date.
    words = {cell for cell in below.values() if cell and not re.search(r"\d", cell)}
    in_english = any(cell.replace(" ", "") == name for name, cell in below.items())
    return int(in_english or len(words) == len(below) > 1)


def _survey_monkey(header: list[str], rows: list[list[str]]) -> int:
    """Count SurveyMonkey's extra row, which has each question's type and no respondent's id."""
    below = {name.replace(" ", ""): cell for name, cell in zip(header, rows[0], strict=True)}
    nobody = below.get("respondentid") == ""
    has_kinds = "response" in rows[0] or "collectorid" in below
    return int("open-ended response" in rows[0] or (nobody and has_kinds))

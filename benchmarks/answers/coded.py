"""Three corpora in which people coded each text's themes.

Each has `text`, the whole text's `label`, and a column `theme: NAME` for each theme, as a filled-in
audit sheet would. The frames were written before any result was seen.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from benchmarks.corpora import fetch
from benchmarks.publishing import ROOT
from sentiquant.data.non_answers import is_non_answer

WORDS = ["negative", "neutral", "positive"]
SIDES = dict(zip(WORDS, (-1, 0, 1), strict=True))

_HOTELS = {
    "Service": ["staff", "reception", "helpful"],
    "Location": ["close to", "walk", "area"],
    "Rooms": ["bed", "bathroom", "view"],
    "Food and drinks": ["breakfast", "restaurant", "coffee"],
    "Facilities": ["pool", "parking", "gym"],
    "Cleanliness": ["clean", "dirty", "spotless"],
    "Price": ["value", "expensive", "cheap"],
}
_HOTEL_CATEGORIES = {  # the first part of a category that is listed decides
    "PRICES": "Price",
    "CLEANLINESS": "Cleanliness",
    "SERVICE": "Service",
    "LOCATION": "Location",
    "ROOMS": "Rooms",
    "ROOM_AMENITIES": "Rooms",
    "FOOD_DRINKS": "Food and drinks",
    "FACILITIES": "Facilities",
}
_RESTAURANTS = {
    "Food": ["dish", "delicious", "menu"],
    "Service": ["waiter", "staff", "wait"],
    "Price": ["expensive", "cheap", "value"],
    "Ambience": ["atmosphere", "decor", "music"],
}
_NHS_HOUSEKEEPING = [
    "Not assigned",
    "Labelling not possible",
    "Positive experience & gratitude",
    "Negative experience & dissatisfaction",
]
_FEWEST_NHS_ANSWERS = 0.02


class Corpus(NamedTuple):
    rows: pd.DataFrame
    frame: dict[str, list[str]]
    by: str | None = None

    @property
    def columns(self) -> list[str]:
        return [f"theme: {name}" for name in self.frame]


@cache
def hotels() -> Corpus:
    rows = []
    for review in ElementTree.parse(fetch("oats-hotels.xml", ROOT / ".cache")).iter("Review"):
        opinions = [
            (_hotel_theme(each.get("category")), each.get("polarity").lower())
            for each in review.iter("Opinion")
        ]
        rows.append(_row(" ".join(each.text or "" for each in review.iter("text")), opinions))
    return _corpus(rows, _HOTELS)


@cache
def restaurants(file: str = "Restaurants_Train.xml") -> Corpus:
    """The category "anecdotes/miscellaneous" is no theme here."""
    rows = []
    for sentence in ElementTree.parse(fetch(file, ROOT / ".cache")).iter("sentence"):
        opinions = [
            (each.get("category").capitalize(), each.get("polarity"))
            for each in sentence.iter("aspectCategory")
        ]
        rows.append(_row(sentence.findtext("text"), opinions))
    return _corpus(rows, _RESTAURANTS)


@cache
def nhs() -> Corpus:
    """Its coders gave one sentiment to a whole answer, so each of its themes has that one."""
    source = pd.read_csv(fetch("nhs-feedback.csv", ROOT / ".cache"))
    codes = source.loc[:, "Not assigned":].drop(columns=_NHS_HOUSEKEEPING) == 1
    source = source.dropna(subset=["FFT answer", "Comment sentiment"])
    source = source[~is_non_answer(source["FFT answer"], None)]
    label = np.take(WORDS, 1 - np.sign(source["Comment sentiment"].to_numpy(int) - 3))
    codes = codes.loc[source.index, codes.mean() >= _FEWEST_NHS_ANSWERS]
    rows = pd.DataFrame(
        {"text": source["FFT answer"], "service": source["Service type 1"], "label": label}
        | {f"theme: {name}": np.where(has_it, label, "") for name, has_it in codes.items()}
    )
    return Corpus(rows.reset_index(drop=True), {name: [] for name in codes}, "service")


CORPORA = {"Hotels": hotels, "Restaurants": restaurants, "NHS": nhs}


def _hotel_theme(category: str) -> str | None:
    parts = category.split("#")
    return next((theme for part, theme in _HOTEL_CATEGORIES.items() if part in parts), None)


def _row(text: str, opinions: list[tuple[str | None, str]]) -> dict[str, str]:
    themes = {theme for theme, _ in opinions}
    return {"text": text, "label": _on_balance(polarity for _, polarity in opinions)} | {
        f"theme: {theme}": _on_balance(polarity for own, polarity in opinions if own == theme)
        for theme in themes
    }


def _on_balance(polarities: Iterable[str]) -> str:
    """A tie, or a "conflict", counts as neutral."""
    return WORDS[1 + np.sign(sum(SIDES.get(each, 0) for each in polarities))]


def _corpus(rows: list[dict[str, str]], frame: dict[str, list[str]]) -> Corpus:
    columns = ["text", "label", *(f"theme: {name}" for name in frame)]
    return Corpus(pd.DataFrame(rows).reindex(columns=columns).fillna(""), frame)

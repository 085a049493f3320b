"""An audit's labels on themes. They teach the matcher, and then correct each theme's figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentiquant.analysis.audit.corrector import Corrector
from sentiquant.analysis.audit.labels import Labels, Located
from sentiquant.analysis.audit.sheet import CANT_TELL, Sheet, parse_audit_labels
from sentiquant.analysis.by_theme.coded import Coded
from sentiquant.analysis.by_theme.scores import ThemeScorer, ThemeScores
from sentiquant.analysis.by_theme.tones import Tones
from sentiquant.analysis.scorers.answer_column import answer_cells, can_be_labels
from sentiquant.analysis.themes.columns import theme_column, theme_columns
from sentiquant.analysis.themes.frame import Themes
from sentiquant.errors import InputError
from sentiquant.inference.recalibration import AuditSums, Recalibration
from sentiquant.scales import Scale
from sentiquant.spelling import one_spelling


def has_theme_labels(sheet: Sheet) -> bool:
    """If no cell has one, the columns were left out, and it can't be that no text has a theme."""
    columns = sheet.theme_columns.values()
    return any((answer_cells(sheet.table, name) != "").any() for name in columns)


def labels_on_sheets(
    sheets: Sequence[Sheet], labels: Labels, themes: Themes, scale: Scale
) -> Coded:
    coded = Coded.empty(len(labels.rows), len(themes))
    for sheet in sheets:
        is_own = (labels.rows["sheet"] == sheet.name).to_numpy()
        table = sheet.table.loc[labels.rows["row"][is_own]]
        coded.mentioned[is_own], coded.y[is_own] = labels_in(table, themes, scale, sheet.name)
    return coded


def labels_in(table: pd.DataFrame, themes: Themes, scale: Scale, source: str) -> Coded:
    """The labels in some labelled rows' columns `theme: NAME`."""
    columns = {one_spelling(name): own for name, own in theme_columns(table.columns).items()}
    mentioned, y = [], []
    for name in themes.phrases:
        if not (column := columns.get(one_spelling(name))):
            raise InputError(
                f"{source}: it has no column {theme_column(name)!r}. Add it and fill it in for "
                "every labelled row, or give the themes that were labelled."
            )
        cells = answer_cells(table, column)
        cells = cells.where(can_be_labels(cells, (), scale), "")
        mentioned.append(cells != "")
        y.append(parse_audit_labels(cells, scale, f"{source}, column {column!r}"))
    return Coded(np.column_stack(mentioned), np.column_stack(y))


class _Calibration(NamedTuple):
    """The calibration of all the themes' sentiments. Some coders go by the whole text."""

    of_the_whole: float
    recalibration: Recalibration

    @classmethod
    def fit(cls, toward: np.ndarray, truth: np.ndarray, used: np.ndarray) -> "_Calibration":
        def attempt(of_the_whole: float) -> tuple[float, _Calibration]:
            mixed, alike = _mixed(toward, of_the_whole)[used], np.full(used.sum(), 2)
            recalibration = Recalibration.fit(mixed, truth[used], alike)
            loss = -(truth[used] * np.log(recalibration.apply(mixed))).sum()
            return loss, cls(of_the_whole, recalibration)

        return min(map(attempt, np.linspace(0, 1, 5)), key=lambda tried: tried[0])[1]

    def apply(self, toward: np.ndarray) -> np.ndarray:
        return self.recalibration.apply(_mixed(toward, self.of_the_whole))


def _mixed(toward: np.ndarray, of_the_whole: float) -> np.ndarray:
    """The sentiment toward `other`, which is last, is that of the whole text."""
    return (1 - of_the_whole) * toward + of_the_whole * toward[:, -1:]


class ThemeAudit:
    """On one theme, a row's classes are "not mentioned" and then the classes of `Tones`."""

    def __init__(self, labels: Labels, coded: Coded, scorer: ThemeScorer, tones: Tones) -> None:
        self.labels, self._tones, rows = labels, tones, labels.rows
        if scorer.reader.answers:  # the first pass didn't know the column's scale
            rows = scorer.reader.answers.parse(rows.set_index("row_number"))
        self.fresh = fresh = ~_were_trained_on(rows, scorer)
        if not fresh.any():
            raise InputError(
                f"{labels.name}: the model trained on all its labelled rows, so they can't audit "
                "its themes. Draw a new sheet with `sentiquant audit --themes`."
            )
        self._mentioned = np.c_[coded.mentioned, ~coded.mentioned.any(axis=1)]
        self._toward = _as_shares(np.c_[coded.y, rows["y"]], self._mentioned, tones.scale)
        scores = self._teach(rows, scorer)
        self.recall, self.precision = _recall_and_precision(
            scores.mentioned[fresh, :-1], coded.mentioned[fresh]
        )

        self.correctors: list[Corrector] = []
        self.widenings: list[float] = []  # of the intervals of the sentiment toward each theme
        decided = self._toward.any(axis=2) | ~self._mentioned
        truths = self._classes(self._mentioned, self._toward)
        answers = self._classes(scores.chances, scores.toward)
        each = zip(scorer.themes.names, truths, answers, decided.T, strict=True)
        for name, truth, own, is_decided in each:
            if not (used := is_decided & fresh).any():
                raise InputError(
                    f"{labels.name}: every label on {name!r} is “{CANT_TELL}”. Label more."
                )
            corrector = Corrector(labels, truth * is_decided[:, None], own, fresh)
            self.correctors.append(corrector)
            self.widenings.append(_widening(truth[used], corrector.recalibration.apply(own[used])))

    def _teach(self, rows: pd.DataFrame, scorer: ThemeScorer) -> ThemeScores:
        """Teach the matcher and calibrate the sentiment. Returns the labelled rows' answers."""
        fresh = self.fresh
        given = scorer.given_chances(rows[fresh], scorer.coded_in(rows[fresh]))
        mentioned = self._mentioned[fresh, :-1]
        matcher, held_out = scorer.matcher.taught(rows["text"][fresh], given, mentioned)
        self.scorer = replace(scorer, matcher=matcher)
        scores = self.scorer.score(rows, scorer.basis.probabilities(rows))
        self._chances = scores.matches.chances.copy()
        self._chances[fresh] = held_out
        teaching = self._toward.any(axis=2) & fresh[:, None]
        self._sentiment = _Calibration.fit(scores.toward, self._toward, teaching)
        return self._calibrated(scores, self._chances)

    def held_out(self, scores: ThemeScores, rows: Located) -> ThemeScores:
        """The answers, calibrated. A labelled row gets those that its own label had no part in."""
        chances = scores.matches.chances.copy()
        chances[rows.numbers >= 0] = self._chances[rows.numbers[rows.numbers >= 0]]
        return self._calibrated(scores, chances)

    def as_labelled(self, scores: ThemeScores, rows: Located) -> ThemeScores:
        """The answers, with the labels in their place wherever there are any."""
        is_labelled = rows.numbers >= 0
        mentioned, toward = scores.mentioned.copy(), scores.toward.copy()
        mentioned[is_labelled] = self._mentioned[rows.numbers[is_labelled]]
        labels = self._toward[rows.numbers[is_labelled]]
        toward[is_labelled] = np.where(
            labels.any(axis=2, keepdims=True), labels, toward[is_labelled]
        )
        return scores._replace(mentioned=mentioned, toward=toward)

    def row_sums(self, scores: ThemeScores, rows: Located) -> Iterator[AuditSums]:
        """The sums of each theme in turn."""
        answers = self._classes(scores.chances, scores.toward)
        for corrector, probabilities in zip(self.correctors, answers, strict=True):
            yield corrector.row_sums(rows, probabilities)

    def _calibrated(self, scores: ThemeScores, chances: np.ndarray) -> ThemeScores:
        return ThemeScores.of(scores.matches, chances, self._sentiment.apply(scores.toward))

    def _classes(self, chances: np.ndarray, toward: np.ndarray) -> Iterator[np.ndarray]:
        for theme, chance in enumerate(chances.T.astype(float)):
            yield np.c_[1 - chance, chance[:, None] * self._tones.classes(toward[:, theme])]


def _as_shares(y: np.ndarray, mentioned: np.ndarray, scale: Scale) -> np.ndarray:
    """Each label toward a theme as shares, which are all 0 where there is none."""
    has_a_label, shares = mentioned & ~np.isnan(y), np.zeros((*y.shape, scale.share_count))
    shares[has_a_label] = scale.as_shares(y[has_a_label].astype(int if scale.ordered else float))
    return shares


def _widening(truth: np.ndarray, answers: np.ndarray) -> float:
    """The correction takes a scorer to be as good at sentiment as at mentions, and it seldom is."""

    def noise(true: np.ndarray, given: np.ndarray) -> float:
        """The squared errors, over those of knowing nothing. One more row is all error."""
        return (((true - given) ** 2).sum() + 1) / (((true - true.mean(axis=0)) ** 2).sum() + 1)

    toward = answers[:, 1:].sum(axis=0) / answers[:, 1:].sum()
    true, given = (x[:, 1:] - (1 - x[:, :1]) * toward for x in (truth, answers))
    return float(np.sqrt(max(noise(true, given) / noise(truth, answers), 1)))


def _were_trained_on(rows: pd.DataFrame, scorer: ThemeScorer) -> np.ndarray:
    trained_on = scorer.basis.scorer.description.has_trained_on(rows)
    if not scorer.models:
        return trained_on
    pairs = scorer.pairs(rows, np.ones((len(rows), 1), dtype=bool))
    return trained_on | scorer.models.mentions.description.has_trained_on(pairs)


def _recall_and_precision(matched: np.ndarray, labelled: np.ndarray) -> tuple[float, float]:
    """The part of the labelled mentions that were matched, and of the matches that were right."""
    both = (matched & labelled).sum()
    return both / max(labelled.sum(), 1), both / max(matched.sum(), 1)

"""Each text's answers on each theme: whether it mentions it, and its sentiment toward it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.by_theme.coded import Coded, CodedThemes
from sentiquant.analysis.scan.basis import Basis
from sentiquant.analysis.scan.passes import RawChunk
from sentiquant.analysis.scan.reader import Reader
from sentiquant.analysis.scorers.base import ThemeModels
from sentiquant.analysis.scorers.llm.scorer import LlmScorer
from sentiquant.analysis.themes.frame import Themes
from sentiquant.analysis.themes.matching import Matcher, Matches, is_likely
from sentiquant.analysis.themes.parts import Parts

WORTH_SCORING = 0.02  # the chance of a mention


class ThemeScores(NamedTuple):
    """The last theme is `other`."""

    matches: Matches
    chances: np.ndarray  # (texts, themes), of a mention
    mentioned: np.ndarray
    toward: np.ndarray  # (texts, themes, the scale's shares)

    @classmethod
    def of(cls, matches: Matches, chances: np.ndarray, toward: np.ndarray) -> Self:
        """`chances` leave out `other`, which a text has if it has no other theme."""
        mentioned = is_likely(chances)
        with_other = np.c_[chances, (1 - chances).prod(axis=1)]
        return cls(matches, with_other, np.c_[mentioned, ~mentioned.any(axis=1)], toward)


@dataclass(frozen=True)
class ThemeScorer:
    matcher: Matcher
    basis: Basis
    reader: Reader
    coded: CodedThemes | None = None
    models: ThemeModels | None = None

    @property
    def themes(self) -> Themes:
        return self.matcher.themes

    @property
    def gives_whole_texts_labels(self) -> bool:
        """Whether a theme gets its text's sentiment, as a column can't answer for a part."""
        return bool(self.reader.answers) and not (self.coded and self.coded.has_labels)

    def score(self, rows: pd.DataFrame, of_the_whole: np.ndarray) -> ThemeScores:
        """`of_the_whole` are the probabilities of the rows' whole texts."""
        coded = self.coded_in(rows)
        matches = self.matcher.match(rows["text"], self.given_chances(rows, coded))
        of_the_whole = self.basis.recalibrated(of_the_whole)
        toward = np.repeat(of_the_whole[:, None], len(self.themes.names), axis=1)
        wanted = matches.chances > WORTH_SCORING
        if self.models:
            pairs = self.pairs(rows, wanted)
            toward[:, :-1][wanted] = self.models.sentiment.score(pairs).probabilities
        elif not (self.reader.answers or self._llm):
            toward[:, :-1] = self._of_the_parts(rows, matches, of_the_whole, wanted)
        if coded:
            scale, has_label = self.basis.scorer.description.scale, ~np.isnan(coded.y)
            y = coded.y[has_label].astype(int if scale.ordered else float)
            toward[:, :-1][has_label] = scale.as_shares(y)
        return ThemeScores.of(matches, matches.chances, toward)

    def given_chances(self, rows: pd.DataFrame, coded: Coded | None) -> np.ndarray | None:
        """The chances of a mention that columns, an LLM or a trained model give."""
        if coded:
            return coded.mentioned.astype(float)
        if not self.models:
            return None
        every = np.ones((len(rows), len(self.themes)), dtype=bool)
        scores = self.models.mentions.score(self.pairs(rows, every))
        return scores.probabilities[:, -1].reshape(every.shape)

    def pairs(self, rows: pd.DataFrame, wanted: np.ndarray) -> pd.DataFrame:
        """A row for each wanted text and theme, with the theme as its aspect."""
        row, theme = np.nonzero(wanted)
        names = pd.array(self.themes.names, "str")
        return pd.DataFrame({"text": rows["text"].array[row], "aspect": names[theme]})

    def coded_in(self, rows: pd.DataFrame) -> Coded | None:
        """What columns or an LLM say of the themes. Where both do, the columns count."""
        in_columns = self.coded.read(self.reader.theme_cells(rows)) if self.coded else None
        if not self._llm:
            return in_columns
        y = self._llm.toward_themes(rows)
        if in_columns is None:
            return Coded(~np.isnan(y), y)
        return in_columns._replace(y=np.where(np.isnan(in_columns.y), y, in_columns.y))

    @property
    def _llm(self) -> LlmScorer | None:
        return self.basis.scorer if isinstance(self.basis.scorer, LlmScorer) else None

    def _of_the_parts(
        self, rows: pd.DataFrame, matches: Matches, of_the_whole: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        parts, relevance = matches.parts, matches.relevance()
        scored = (wanted[parts.rows] * relevance).any(axis=1) & (parts.counts > 1)[parts.rows]
        answers = of_the_whole[parts.rows]
        if scored.any():
            of_parts = self.basis.probabilities(_rows_of_parts(rows, parts)[scored])
            answers[scored] = self.basis.recalibrated(of_parts)
        return np.stack([parts.total(relevance * each[:, None]) for each in answers.T], axis=2)


def texts_and_parts(chunk: RawChunk) -> pd.DataFrame:
    """The most that a model has to score for a chunk's themes."""
    rows = chunk.kept.answered_rows[["text", "aspect"]]
    parts = Parts.of(rows["text"])
    return pd.concat([rows, _rows_of_parts(rows, parts)[(parts.counts > 1)[parts.rows]]])


def _rows_of_parts(rows: pd.DataFrame, parts: Parts) -> pd.DataFrame:
    texts = pd.array(parts.texts, "str")
    return pd.DataFrame({"text": texts, "aspect": rows["aspect"].array[parts.rows]})

"""An LLM as a scorer. It can also code a frame of themes, and name themes that were found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sentiquant.analysis.request import LLM_PREFIX, Request
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.column_scale import asked_scale
from sentiquant.analysis.scorers.label_map import LabelMap, as_own_labels, map_by_names
from sentiquant.analysis.scorers.llm.asking import Llm
from sentiquant.analysis.scorers.llm.dialogue import LONGEST_TEXT
from sentiquant.analysis.scorers.llm.questions import LabelQuestion, NameQuestion
from sentiquant.analysis.scorers.llm.server import Server
from sentiquant.analysis.scorers.llm.spending import Spending
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.errors import InputError
from sentiquant.files.reading import read_lines
from sentiquant.scales import OrderedScale
from sentiquant.text.unread import Unread

_USUAL_SCALE = OrderedScale(["negative", "neutral", "positive"])

Phrases = Mapping[str, Sequence[str]]  # by the name of their theme


@dataclass(frozen=True)
class LlmScorer:
    """An extra class after the labels marks unanswered rows, so an audit can learn of them."""

    description: Description
    llm: Llm
    question: LabelQuestion

    def score(self, rows: pd.DataFrame) -> Scores:
        scale = self.description.scale
        unread, numbers = self._answers(rows)
        labels, probabilities = as_own_labels(numbers[:, 0], scale)
        is_answered = unread == Unread.NOTHING
        if scale.ordered:
            probabilities[is_answered, :-1] = numbers[is_answered, 1 : 1 + len(scale)]
        unread[is_answered & (rows["text"].str.len() > LONGEST_TEXT).to_numpy()] = Unread.THE_END
        return Scores(labels, probabilities, unread)

    def coding(self, themes: Phrases) -> Self:
        """The scorer that also codes these themes, in the same request as a text's label."""
        question = replace(self.question, themes=themes)
        llm = self.llm.asked(question)
        return type(self)(replace(self.description, llm=llm, cache=llm.cache), llm, question)

    def toward_themes(self, rows: pd.DataFrame) -> np.ndarray:
        """Each row's label toward each theme, or NaN if it doesn't mention it."""
        return self._answers(rows)[1][:, 1 + self.description.scale.share_count :]

    def names_for(self, themes: Phrases) -> list[str]:
        """A plain name for each theme, or "" where the LLM gave none."""
        llm = self.llm.asked(NameQuestion())
        rows = pd.DataFrame({"text": list(map(", ".join, themes.values())), "aspect": ""})
        if len(new := rows[llm.lacks(rows)]):
            llm.spending.announce(f"the phrases of {len(new)} themes", llm.tokens_for(new))
        return [answer.content.decode() for answer in llm.answers(rows)]

    def _answers(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        answers = self.llm.answers(rows)
        numbers = np.full((len(rows), self.question.answer_size), np.nan)
        for row, answer in enumerate(answers):
            if answer.content:
                numbers[row] = np.frombuffer(answer.content, "<f8")
        return np.array([answer.unread for answer in answers], dtype=int), numbers


def open_llm_scorer(request: Request) -> LlmScorer:
    """Nothing is sent yet."""
    name = str(request.model).removeprefix(LLM_PREFIX).strip()
    if not name:
        raise InputError("After llm: comes the name that your server has for the model.")
    scale = asked_scale(request) or _USUAL_SCALE
    question = LabelQuestion(scale, _guidelines(request.instructions))
    server = Server(name)
    spending = Spending(server, request.token_limit)
    llm = Llm(server, spending, question, cache=not request.no_cache, at_once=request.concurrency)
    description = Description(
        name=f"{LLM_PREFIX}{name}",
        scale=scale,
        gives_probabilities=scale.ordered,
        label_map=LabelMap.with_unanswered(scale, map_by_names(scale, scale)),
        cache=llm.cache,
        llm=llm,
    )
    return LlmScorer(description, llm, question)


def _guidelines(path: str | Path | None) -> str:
    if not path:
        return ""
    if not (lines := read_lines(Path(path))):
        raise InputError(f"{path} is empty. Write your guidelines in it, or drop --instructions.")
    return "\n".join(lines)

"""Each label's probability, from the alternatives to the tokens that spelt an LLM's answer."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from sentiquant.analysis.scorers.llm.replies import Token

_WRAPPING = " \t\r\n\"'`*:"
_FIELD = re.compile(r'"label"\s*:\s*"?')
_AFTER_REASONING = re.compile(r"(?s).*</think>")


def label_probabilities(tokens: Sequence[Token], labels: Sequence[str], answer: int) -> np.ndarray:
    """`answer` is the rank of the label that was given. It gets all, if the tokens tell no more.

    A label may take several tokens, and `very bad` and `very good` begin alike. So the probability
    is handed down along the answer's tokens, and each alternative takes its part.
    """
    spellings = [label.casefold() for label in labels]
    probabilities, along_the_answer = np.zeros(len(labels)), 1.0
    for written, token in _from_the_label_on(tokens):
        if not (fitting := _fitting(written + token.token, spellings)):
            break
        for other in token.top_logprobs or []:
            ranks = _fitting(written + other.token, spellings)
            if ranks and other.token != token.token:
                # What would have followed is unknown. On a scale, the nearest label is likeliest.
                nearest = min(ranks, key=lambda rank: abs(rank - answer))
                probabilities[nearest] += along_the_answer * _probability(other.logprob)
        along_the_answer *= _probability(token.logprob)
        if len(fitting) == 1:
            break
    probabilities[answer] += along_the_answer
    if not probabilities[answer] or probabilities[answer] < probabilities.max():
        return np.eye(len(labels))[answer]
    return probabilities / probabilities.sum()


def _from_the_label_on(tokens: Sequence[Token]) -> Iterator[tuple[str, Token]]:
    """Each token from the label's first, with the part of the label that came before it."""
    whole = "".join(token.token for token in tokens)
    start = found.end() if (found := _AFTER_REASONING.match(whole)) else 0
    if field := _FIELD.search(whole, start):
        start = field.end()
    start = len(whole) - len(whole[start:].lstrip(_WRAPPING))
    position = 0
    for token in tokens:
        if position + len(token.token) > start:
            yield whole[start:position], token
        position += len(token.token)


def _fitting(beginning: str, labels: list[str]) -> list[int]:
    """The ranks of the labels that begin like this or, failing that, of the one that has ended."""
    beginning = beginning.lstrip(_WRAPPING).casefold()
    if not beginning:
        return []
    if begun := [rank for rank, label in enumerate(labels) if label.startswith(beginning)]:
        return begun
    ended = beginning.rstrip(_WRAPPING + ",.}")
    return [labels.index(ended)] if ended in labels else []


def _probability(logprob: float | None) -> float:
    return 0.0 if logprob is None or math.isnan(logprob) else math.exp(min(logprob, 0))

"""Asking an LLM one question about many texts: side by side, and never twice."""

import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sentiquant.analysis.scorers.llm.dialogue import Dialogue, message
from sentiquant.analysis.scorers.llm.questions import Question
from sentiquant.analysis.scorers.llm.server import Server
from sentiquant.analysis.scorers.llm.spending import Spending, Usage, tokens_in
from sentiquant.console import meter, say, shortened
from sentiquant.errors import InputError
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.storage import digest
from sentiquant.text.unread import Unread

_TOKENS_A_REQUEST = 12  # that mark whose turn it is
_INVALID_TO_GIVE_UP = 200  # answers, if none was valid


class Answer(NamedTuple):
    unread: int  # an `Unread`
    content: bytes = b""  # as the question read it

    @classmethod
    def unpacked(cls, stored: bytes) -> Self:
        return cls(stored[0], stored[1:])

    def packed(self) -> bytes:
        return bytes([self.unread]) + self.content


class Llm:
    """One model on one server, with one question for it."""

    def __init__(
        self, server: Server, spending: Spending, question: Question, *, cache: bool, at_once: int
    ) -> None:
        identity = digest(server.address, server.model, question.prompt)
        self.cache = ScoreCache.of(identity, cache, reads_aspect=True)
        self.spending, self._server, self._question = spending, server, question
        self._dialogue, self._at_once = Dialogue(server, spending, question), at_once
        self._known: dict[bytes, bytes] = {}  # so that nothing is paid twice with the cache off
        self._unsaved: dict[bytes, bytes] = {}
        self._saving = threading.Lock()
        self._valid = self._invalid = 0

    @property
    def host(self) -> str:
        return self._server.host

    @property
    def prompt(self) -> str:
        return self._question.prompt

    @property
    def usage(self) -> Usage:
        return self.spending.usage

    def asked(self, question: Question) -> "Llm":
        """The same model with another question, under the same limit."""
        return Llm(
            self._server, self.spending, question, cache=self.cache.on, at_once=self._at_once
        )

    def lacks(self, rows: pd.DataFrame) -> np.ndarray:
        """Which rows would have to be sent."""
        keys = self._recalled(rows)
        return np.array([key not in self._known for key in keys], dtype=bool)

    def tokens_for(self, rows: pd.DataFrame) -> int:
        """About how many it takes to ask about these rows."""
        fixed = tokens_in(self.prompt) + _TOKENS_A_REQUEST + self._question.answer_tokens
        return sum(fixed + tokens_in(content) for content in _messages(rows))

    def answers(self, rows: pd.DataFrame) -> list[Answer]:
        keys = self._recalled(rows)
        lacking = {key: row for row, key in enumerate(keys) if key not in self._known}
        if lacking:
            contents = _messages(rows.iloc[list(lacking.values())])
            started = time.perf_counter()
            self._side_by_side(self._ask, list(zip(lacking, contents, strict=True)))
            self.usage.seconds += time.perf_counter() - started
        return [Answer.unpacked(self._known[key]) for key in keys]

    def _recalled(self, rows: pd.DataFrame) -> list[bytes]:
        """The rows' keys. What the cache has for them is known from then on."""
        keys = self.cache.keys(rows)
        self._known |= self.cache.read([key for key in keys if key not in self._known])
        return keys

    def _side_by_side(self, job: Callable[..., None], tasks: Sequence[tuple]) -> None:
        stopping = self._server.stopping
        stopping.clear()
        if not self.usage.requests:  # a wrong key or model then takes one request
            job(*tasks[0])
            tasks = tasks[1:]

        def unless_stopping(task: tuple) -> None:
            if not stopping.is_set():
                job(*task)

        pool = ThreadPool(self._at_once)  # unlike an executor, it lets a second Ctrl-C end the run
        try:
            with meter(len(tasks)) as show:
                for done, _ in enumerate(pool.imap_unordered(unless_stopping, tasks), 1):
                    show(done, f"Asking about {len(tasks):,} texts")
        except KeyboardInterrupt:
            say("Waiting for the answers that are under way. Press Ctrl-C again to drop them.")
            raise
        finally:
            stopping.set()
            pool.close()
            pool.join()

    def _ask(self, key: bytes, content: str) -> None:
        reply = self._dialogue.ask(content)
        if reply is None:  # it cost nothing, and the server may take it another time
            self._known[key] = Answer(Unread.REFUSED).packed()
        elif reply.is_a_refusal:
            self._keep(key, Answer(Unread.REFUSED))
        elif not reply.was_cut_off and (answer := self._question.read(reply)):
            self._valid += 1
            self._keep(key, Answer(Unread.NOTHING, answer))
        else:
            self._invalid += 1
            self._keep(key, Answer(Unread.INVALID))
            if self._invalid >= _INVALID_TO_GIVE_UP and not self._valid:
                raise InputError(
                    f"None of the first {_INVALID_TO_GIVE_UP} answers of {self._server.model} was "
                    f"valid. The last was {shortened(reply.text, 80)!r}. Try another model, or "
                    "check that --instructions asks for no other form of answer."
                )

    def _keep(self, key: bytes, answer: Answer) -> None:
        """Save an answer at once. Those that come during one write share the next."""
        self._known[key] = self._unsaved[key] = answer.packed()
        with self._saving:
            if batch := {each: self._unsaved.pop(each) for each in list(self._unsaved)}:
                self.cache.write(batch)


def _messages(rows: pd.DataFrame) -> list[str]:
    return list(map(message, rows["text"], rows["aspect"]))

"""How many tokens a run may use of an LLM, and how many it has used."""

import math
import threading
from dataclasses import dataclass, replace

from sentiquant.analysis.scorers.llm.replies import Reply
from sentiquant.analysis.scorers.llm.server import Server
from sentiquant.console import say, two_digits
from sentiquant.errors import InputError

_BYTES_A_TOKEN = 4  # in UTF-8; a rule of thumb, as each model has a tokeniser of its own


def tokens_in(text: str) -> int:
    return math.ceil(len(text.encode()) / _BYTES_A_TOKEN)


@dataclass
class Usage:
    requests: int = 0  # that were answered
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class Spending:
    """A run lasts until `say_what_was_used`, and the limit holds for each run."""

    def __init__(self, server: Server, limit: int) -> None:
        self.usage = Usage()  # of all runs
        self._server, self._limit = server, limit
        self._whom = f"{server.model} at {server.host}"
        self._before_this_run = Usage()
        self._answered_as: str | None = None
        self._is_estimated = False
        self._lock = threading.Lock()

    def announce(self, what: str, tokens: float, advice: str = "") -> None:
        """Say what is about to be sent, or refuse to send it."""
        rounded = two_digits(tokens)
        size = f"about {rounded:,.0f} tokens with the instructions and the answers"
        if tokens > self._limit:
            raise InputError(
                f"This would send {what} to {self._whom}: {size}. The limit is "
                f"{self._limit:,} tokens, so no text was sent. To go ahead, add --token-limit "
                f"{2 * rounded:.0f}.\n{advice}".rstrip()
            )
        self._server.client  # noqa: B018 (a missing key is told before anything is promised)
        say(f"Sending {what} to {self._whom}: {size}.")

    def check(self) -> None:
        """An estimate can be far too low, as for a model that reasons before it answers."""
        _, *tokens = self._this_run()
        if sum(tokens) >= self._limit:
            raise InputError(
                f"The run has reached its limit of {self._limit:,} tokens, as the model uses more "
                "than was estimated. To go on, run it again with a higher --token-limit."
            )

    def add(self, sent: str, reply: Reply) -> None:
        counts = reply.usage
        with self._lock:
            self.usage.requests += 1
            if counts and counts.prompt_tokens:
                self.usage.input_tokens += counts.prompt_tokens
                self.usage.output_tokens += counts.completion_tokens or 0
            else:
                self._is_estimated = True
                self.usage.input_tokens += tokens_in(sent)
                self.usage.output_tokens += tokens_in(reply.text)
            self._answered_as = reply.model

    def say_what_was_used(self) -> None:
        requests, sent, received = self._this_run()
        self._before_this_run = replace(self.usage)
        if not requests:
            return
        about = "about " if self._is_estimated else ""
        sentence = (
            f"Used {about}{sent:,} input and {received:,} output tokens of {self._whom}, in "
            f"{requests:,} {'request' if requests == 1 else 'requests'}."
        )
        if self._answered_as and self._answered_as != self._server.model:
            sentence += f" The server calls its model {self._answered_as!r}."
        say(sentence)

    def _this_run(self) -> tuple[int, int, int]:
        now, before = self.usage, self._before_this_run
        return (
            now.requests - before.requests,
            now.input_tokens - before.input_tokens,
            now.output_tokens - before.output_tokens,
        )

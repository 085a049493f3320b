"""Asking one question about one text, with as many optional settings as the server takes."""

import threading
from itertools import combinations
from typing import Any

from sentiquant.analysis.scorers.llm.questions import Question, as_json
from sentiquant.analysis.scorers.llm.replies import Reply
from sentiquant.analysis.scorers.llm.server import RejectedError, Server
from sentiquant.analysis.scorers.llm.spending import Spending
from sentiquant.errors import InputError

LONGEST_TEXT = 8000  # characters; with the prompt, they fit Ollama's default of 4,096 tokens
_MOST_ALTERNATIVES = 20
# Hosts count the room for an answer toward their rate limits, so it is small until more is needed.
_ROOM, _ROOM_TO_REASON = 200, 4000  # tokens
_HARMLESS_TEXT = "The parcel came on time."

Settings = dict[str, Any]


def message(text: str, aspect: str = "") -> str:
    """A text goes in a request of its own, as JSON, so it can't pass for the prompt or a row."""
    return as_json({"text": text[:LONGEST_TEXT]} | ({"aspect": aspect} if aspect.strip() else {}))


class Dialogue:
    def __init__(self, server: Server, spending: Spending, question: Question) -> None:
        self._server, self._spending, self._question = server, spending, question
        self._candidates = _candidate_settings(question)  # the first is in use
        self._room = _ROOM
        self._lock = threading.Lock()

    def ask(self, content: str) -> Reply | None:
        """The model's reply, or None if the server rejects this one text."""
        while True:
            settings, room = self._candidates[0], self._room
            try:
                reply = self._send(content, settings, room)
            except RejectedError:
                if self._accepted_settings() is settings:
                    return None
                continue
            if not (reply.was_cut_off and room == _ROOM and "max_tokens" in settings):
                return reply
            self._room = _ROOM_TO_REASON

    def _accepted_settings(self) -> Settings:
        """They are tried on a harmless text, so that no user's text can change them for others."""
        with self._lock:
            for place, settings in enumerate(self._candidates):
                try:
                    self._send(message(_HARMLESS_TEXT), settings, self._room)
                except RejectedError as error:
                    reason = str(error)
                else:
                    self._candidates = self._candidates[place:]
                    return settings
        raise InputError(
            f"The server at {self._server.host} takes no request for the model "
            f"{self._server.model!r} ({reason}). Check that name, and your account."
        )

    def _send(self, content: str, settings: Settings, room: int) -> Reply:
        self._spending.check()
        prompt = self._question.prompt
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": content}]
        if "max_tokens" in settings:
            settings = settings | {"max_tokens": room}
        reply = self._server.complete({"messages": messages, **settings})
        self._spending.add(prompt + content, reply)
        return reply


def _candidate_settings(question: Question) -> list[Settings]:
    """Every choice among the optional settings, from all of them to none."""
    schema = {"name": "answer", "strict": True, "schema": question.schema}
    optional: list[Settings] = [
        {"response_format": {"type": "json_schema", "json_schema": schema}},
        {"temperature": 0, "max_tokens": _ROOM},  # reasoning models refuse both
    ]
    if alternatives := min(question.alternatives, _MOST_ALTERNATIVES):
        optional.append({"logprobs": True, "top_logprobs": alternatives})
    return [
        {name: value for group in chosen for name, value in group.items()}
        for size in reversed(range(len(optional) + 1))
        for chosen in combinations(optional, size)
    ]

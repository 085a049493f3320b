"""The server that OPENAI_BASE_URL names. Nothing else can choose it, or give its key."""

import os
import threading
import time
from functools import cached_property
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from sentiquant.analysis.scorers.llm.replies import Reply
from sentiquant.console import say, shortened
from sentiquant.errors import InputError, require, without_address
from sentiquant.runtime.ports import is_an_address

URL_VARIABLE, KEY_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_OPENAI = "https://api.openai.com/v1"
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10, 300
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_OUTAGE = 1.0, 30.0, 600.0  # seconds
_ROUNDS_TO_BLAME_A_REQUEST = 3
_LONGEST_REASON = 300  # characters
_GREETING = {"messages": [{"role": "user", "content": "Reply with OK."}]}


class RejectedError(Exception):
    """The server won't take this request, and may take others. The message is its reason."""


class Server:
    def __init__(self, model: str) -> None:
        self.model = model
        self.stopping = threading.Event()  # ends the wait of any request
        self._url = os.environ.get(URL_VARIABLE, "").strip() or _OPENAI
        self.host, self.address = _host_and_address(self._url)
        self._last_answered: float | None = None
        self._has_said_it_waits = False

    @cached_property
    def client(self) -> Any:
        openai = require("openai", "llm")
        key = _key()
        if not key and self._url == _OPENAI:
            raise InputError(
                f"Set {KEY_VARIABLE} to your key for OpenAI, or {URL_VARIABLE} to another server, "
                "such as http://localhost:11434/v1 for Ollama."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has a character that no key has. Copy the key again.")
        return openai.OpenAI(
            base_url=self._url,
            api_key=key or "none",  # a local server needs no key, but the client does
            timeout=openai.Timeout(_SECONDS_TO_ANSWER, connect=_SECONDS_TO_CONNECT),
            # A redirect would take the texts to a host that the user didn't name. So would a
            # proxy, if the server is on this machine.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not _is_this_machine(self._url)
            ),
        )

    def complete(self, request: dict[str, Any]) -> Reply:
        """Send a request, and again for as long as the server is busy or down.

        In each round the client itself tries three times, and obeys `Retry-After`.
        """
        import openai

        started, pause, lone_failures = time.monotonic(), _FIRST_PAUSE, 0
        while True:
            try:
                return self._send(request)
            except openai.APIError as error:
                self._raise_unless_passing(error)
                reason = self._reason(error)
                # Some servers answer a request that they can't handle as if they had broken down.
                lone_failures += _status(error) in (500, 501) and self._answers_a_greeting()
            if lone_failures == _ROUNDS_TO_BLAME_A_REQUEST:
                raise RejectedError(reason)
            self._wait(pause, max(started, self._last_answered or started), reason)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _send(self, request: dict[str, Any]) -> Reply:
        completions = self.client.chat.completions.with_raw_response
        content = completions.create(model=self.model, **request).content
        try:
            reply = Reply.model_validate_json(content)
        except ValidationError:
            raise RejectedError(f"its answer is no chat completion; check {URL_VARIABLE}") from None
        self._last_answered = time.monotonic()
        return reply

    def _answers_a_greeting(self) -> bool:
        import openai

        try:
            return bool(self._send(_GREETING))
        except (openai.APIError, RejectedError):
            return False

    def _raise_unless_passing(self, error: Any) -> None:
        """Errors aren't chained, as the client's own may quote the key."""
        status, reason = _status(error), self._reason(error)
        if status is None and self._last_answered is None:
            problem = f"can't be reached ({reason}). Check {URL_VARIABLE}, and that it is running."
        elif status == 401:  # its reason may quote a part of the key
            problem = f"doesn't accept the key. Set {KEY_VARIABLE} to a key for that server."
        elif status == 404:
            problem = (
                f"doesn't know the model {self.model!r} ({reason}). Check that name, and "
                f"{URL_VARIABLE}, which usually ends in /v1."
            )
        elif status == 402 or error.code == "insufficient_quota":
            problem = f"says that the account has no credit left ({reason}). Add some."
        elif status is None or status in (408, 409, 429) or status >= 500:
            return
        elif status < 400:
            problem = f"redirects to another address. If you trust it, set {URL_VARIABLE} to it."
        else:
            raise RejectedError(reason) from None
        raise InputError(f"The server at {self.host} {problem}") from None

    def _wait(self, pause: float, silent_since: float, reason: str) -> None:
        minutes = f"{_LONGEST_OUTAGE / 60:g} minutes"
        if not self._has_said_it_waits:
            self._has_said_it_waits = True
            say(f"The server is busy or down ({reason}). Trying again for up to {minutes}.")
        has_waited_enough = time.monotonic() - silent_since > _LONGEST_OUTAGE
        if has_waited_enough or self.stopping.wait(pause):
            raise InputError(
                f"The server at {self.host} has not answered for {minutes} ({reason}). Run the "
                "command again when it is back."
            )

    def _reason(self, error: Any) -> str:
        """What the server or the network said, on one line, and without any secret."""
        said = error.body.get("message") if isinstance(error.body, dict) else None
        reason = str(said or (error.message if _status(error) else error.__cause__ or error))
        for secret in filter(None, [_key(), urlsplit(self._url).password]):
            reason = reason.replace(secret, "***")
        printable = (each if each.isprintable() else " " for each in reason)
        reason = " ".join(without_address("".join(printable), self._url).split())
        return shortened(reason.rstrip("."), _LONGEST_REASON)


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _status(error: Exception) -> int | None:
    """The HTTP status, or None if the connection failed."""
    return getattr(error, "status_code", None)


def _is_this_machine(url: str) -> bool:
    name = str(urlsplit(url).hostname)
    if is_an_address(name):
        return ip_address(name).is_loopback or ip_address(name).is_unspecified
    return name.rpartition(".")[2] == "localhost"


def _host_and_address(url: str) -> tuple[str, str]:
    """The host with any port, and that with the path. Neither has a login or a query."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(f"{URL_VARIABLE} must be an address such as http://localhost:11434/v1")
    host = parts.netloc.rpartition("@")[2]
    return host, host + parts.path.rstrip("/")

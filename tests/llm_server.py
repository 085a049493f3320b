"""A stand-in for an OpenAI-compatible server, on loopback. Its answers are synthetic.

It labels a text by a few words. A test changes that by setting `answer`, which takes a `Call` and
gives the reply's content, a whole reply from `completion`, or a `Failure`.
"""

import json
import math
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-test-0123456789abcdef"
GOOD, BAD = ("good", "great", "love", "superb"), ("bad", "awful", "hate", "terrible")
INPUT_TOKENS, OUTPUT_TOKENS = 100, 7


class Call(NamedTuple):
    body: dict
    key: str

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def sent(self):
        """The user's message, if it is JSON."""
        content = self.body["messages"][-1]["content"]
        return json.loads(content) if content.startswith("{") else {"text": content}

    @property
    def text(self):
        return self.sent["text"]

    @property
    def labels(self):
        """Those that the prompt lists."""
        listed = [line for line in self.prompt.splitlines() if line.startswith("A label is one")]
        return json.loads(listed[0].partition(": ")[2]) if listed else ["-1", "0", "1"]


class Failure(NamedTuple):
    status: int
    message: str = "It went wrong."
    code: str | None = None
    headers: tuple = (("Retry-After-Ms", "1"),)


def completion(content, tokens=None, finish_reason="stop", **message):
    """`tokens` has, for each place, the tokens with their probabilities, the chosen one first."""

    def entry(token, probability):
        return {"token": token, "logprob": math.log(probability)}

    places = [[entry(*each) for each in place.items()] for place in tokens or []]
    logprobs = {"content": [{**place[0], "top_logprobs": place} for place in places]}
    choice = {
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
        "logprobs": logprobs if tokens else None,
    }
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return {"choices": [choice], "usage": usage}


def by_words(call):
    """The last label for a good word, the first for a bad one, and else the middle one."""
    text, labels = call.text.lower(), call.labels
    lean = sum(word in text for word in GOOD) - sum(word in text for word in BAD)
    label = labels[-1] if lean > 0 else labels[0] if lean < 0 else labels[len(labels) // 2]
    content = json.dumps({"label": label, "themes": []})
    if not call.body.get("logprobs"):
        return content
    others = {each: 0.2 / (len(labels) - 1) for each in labels if each != label}
    rest = content.partition(f'"{label}')[2]
    return completion(content, [{'{"label": "': 1}, {label: 0.8, **others}, {rest: 1}])


class StandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, seconds=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.seconds, self.calls = by_words, seconds, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that was killed is no news."""

    @property
    def texts(self):
        return [call.text for call in self.calls]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(body, self.headers["Authorization"].removeprefix("Bearer "))
        self.server.calls.append(call)
        time.sleep(self.server.seconds)
        answer = self.server.answer(call)
        if answer is None:  # the connection drops
            self.close_connection = True
        elif isinstance(answer, Failure):
            error = {"message": answer.message, "code": answer.code}
            self._send(answer.status, {"error": error}, answer.headers)
        else:
            self._send(200, completion(answer) if isinstance(answer, str) else answer)

    def _send(self, status, content, headers=()):
        encoded = json.dumps(content).encode()
        self.send_response(status)
        sizes = [("Content-Type", "application/json"), ("Content-Length", str(len(encoded)))]
        for header in [*sizes, *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(encoded)

    def log_message(self, *_):
        pass

"""A web server on loopback that, like many, can't send part of a file."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from sentiquant import InputError
from sentiquant.files.source import Source

TABLE = pd.DataFrame({"text": ["lovely", "cold"]})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, _, suffix = self.path[1:].partition("?")[0].partition(".")
        body = TABLE.to_parquet() if suffix == "parquet" else TABLE.to_csv(index=False).encode()
        self.send_response(int(name) if name.isdigit() else 200)
        self.send_header("Content-Length", len(body) + (100 if name == "cut" else 0))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def read():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://me:secret@127.0.0.1:{server.server_port}"
        yield lambda name: pd.concat(Source(f"{address}/{name}?key=secret").chunks(["text"]))
        server.shutdown()


@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_a_file_is_read_without_ranges(read, name):
    assert read(name)["text"].tolist() == ["lovely", "cold"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("503", "503 Service Unavailable"),
        ("403", "403 Forbidden"),
        ("404", "no such file"),
        ("cut", "not complete"),
    ],
)
def test_a_failure_is_named_and_the_secret_is_not(read, name, message):
    with pytest.raises(InputError, match=message) as raised:
        read(f"{name}.csv")
    assert "secret" not in str(raised.value)

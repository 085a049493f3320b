"""A web server on loopback that, like many, can't send part of a file."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from sentiquant import InputError
from sentiquant.files.source import Source

TABLE = pd.DataFrame({"text": ["lovely", "cold"]})
SIGNED = "scope=eu%2Fs3%3Aget&sig=a%2Bb%7e%3D/"
ASKED = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        ASKED.append(self.path)
        name, _, suffix = self.path.partition("?")[0].rpartition("/")[2].partition(".")
        body = TABLE.to_parquet() if suffix == "parquet" else TABLE.to_csv(index=False).encode()
        self.send_response(int(name) if name.isdigit() else 200)
        self.send_header("Content-Length", len(body) + (100 if name == "cut" else 0))
        self.send_header("Location", f"/in.csv?{SIGNED}")
        self.end_headers()
        for byte in body:
            time.sleep({"slow": 0.15, "stalled": 3}.get(name, 0))
            self.wfile.write(bytes([byte]))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def texts_at(url):
    return pd.concat(Source(url).chunks(["text"]))


@pytest.fixture
def read(host):
    return lambda name: texts_at(f"http://me:secret@{host}/{name}?key=secret")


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


def test_a_signed_query_arrives_as_it_was_given_and_after_a_redirect(host):
    texts_at(f"http://{host}/my é/302.csv?{SIGNED}")
    assert ASKED[-2:] == [f"/my%20%C3%A9/302.csv?{SIGNED}", f"/in.csv?{SIGNED}"]


def test_the_proxy_variables_are_obeyed(host, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{host}")
    assert len(texts_at("http://files.invalid/in.csv")) == 2
    assert ASKED[-1] == "http://files.invalid/in.csv"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    texts_at(f"http://{host}/in.csv")
    assert ASKED[-1] == "/in.csv"


def test_only_silence_ends_a_download(read, monkeypatch):
    monkeypatch.setattr("sentiquant.files.places._SECONDS_OF_SILENCE", 2)
    assert len(read("slow.csv")) == 2  # its 17 bytes take longer than that
    with pytest.raises(InputError, match="Timeout"):
        read("stalled.csv")

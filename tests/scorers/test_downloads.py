"""Against a server on loopback that answers as the Hub does."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file

from sentiquant import InputError
from sentiquant.text.encoders import origin
from sentiquant.text.encoders.hub import load_model, load_own_tokenizer
from tests.encoders import save_classifier
from tests.workspaces import reviews

COMMIT = "c" * 40
REFUSALS = {"gated": (401, "GatedRepo"), "private": (401, "RepoNotFound")}


def entry(path):
    return {"type": "file", "path": path.name, "size": path.stat().st_size, "oid": path.name}


@pytest.fixture
def hub(tmp_path):
    """It has `acme/old`, whose weights are only a pickle. Yields its address and its requests."""
    folder, requests = tmp_path / "served", []
    save_classifier(folder, reviews(50)["Review"], intermediate_size=16_000)
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(f"{self.command} {self.path}")
            path = folder / self.path.rpartition("/")[2]
            found = self.path.startswith("/acme/old/resolve/") and path.is_file()
            body = path.read_bytes() if found else b""
            if self.path.startswith("/api/models/acme/old/tree/"):
                found, body = True, json.dumps([entry(each) for each in folder.iterdir()]).encode()
            status, code = REFUSALS.get(self.path.split("/")[2], (404, "EntryNotFound"))
            self.send_response(200 if found else status)
            if not found:
                self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", len(body))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.slow
def test_a_pickle_is_fetched_only_with_leave_and_never_converted(hub, tmp_path):
    address, requests = hub
    reviews(5).to_csv("in.csv", index=False)
    own = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1"}

    def predict(*options):
        command = ["sentiquant", "predict", "in.csv", "--text=Review", "--model=hf:acme/old"]
        environment = os.environ | own
        return subprocess.run([*command, *options], env=environment, capture_output=True, text=True)

    refused = predict()
    assert refused.returncode == 1 and "--allow-pickle" in refused.stderr
    assert not [each for each in requests if each.startswith("GET") and ".bin" in each]

    allowed = predict("--allow-pickle")
    assert "Downloading acme/old from the Hugging Face Hub, once: 4 MB" in allowed.stderr
    assert f"Using acme/old@{COMMIT}" in allowed.stderr
    assert not [each for each in requests if "discussions" in each or "refs" in each]

    requests.clear()
    again = predict("--allow-pickle", "--no-cache")
    assert again.stdout == allowed.stdout != "" and "Downloading" not in again.stderr
    assert requests == []


@pytest.fixture
def use_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)

    def use(address):
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        origin.commit_of.cache_clear()  # as in a new process

    yield use
    origin.commit_of.cache_clear()


@pytest.mark.parametrize("keeps_the_list_of_files", [True, False])
def test_a_downloaded_model_needs_no_request(hub, use_hub, tmp_path, keeps_the_list_of_files):
    address, requests = hub

    def load():
        use_hub(address)
        load_model("acme/old", classifier=True, allow_pickle=True)
        return len(load_own_tokenizer("acme/old").tokenizer)

    vocabulary = load()
    if not keeps_the_list_of_files:  # as when an older client downloaded it
        shutil.rmtree(tmp_path / "hub" / "models--acme--old" / "trees")
    requests.clear()
    assert load() == vocabulary > 10 and requests == []


@pytest.mark.parametrize(
    ("name", "advice"),
    [("gated", "it is gated. Ask for access .*HF_TOKEN"), ("private", "If it is private, run")],
)
def test_a_model_that_needs_a_login_says_so(hub, use_hub, name, advice):
    use_hub(hub[0])
    with pytest.raises(InputError, match=advice):
        origin.Origin.of(f"acme/{name}")


def test_a_silent_network_ends_the_first_download(use_hub, monkeypatch):
    monkeypatch.setattr(origin, "_SECONDS_TO_ANSWER", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        use_hub(f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(InputError, match=r"timed out\. Check its name, the network"):
            origin.Origin.of("acme/old")

"""Against a server on loopback that answers as the Hub does."""

import hashlib
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from safetensors.torch import load_file

from tests.encoders import save_classifier
from tests.workspaces import reviews

COMMIT = "c" * 40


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
            self.send_response(200 if found else 404)
            if not found:
                self.send_header("X-Error-Code", "EntryNotFound")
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

    def predict(*options, **more):
        command = ["sentiquant", "predict", "in.csv", "--text=Review", "--model=hf:acme/old"]
        environment = os.environ | own | more
        return subprocess.run([*command, *options], env=environment, capture_output=True, text=True)

    refused = predict()
    assert refused.returncode == 1 and "--allow-pickle" in refused.stderr
    assert not [each for each in requests if each.startswith("GET") and ".bin" in each]

    allowed = predict("--allow-pickle")
    assert "Downloading acme/old from the Hugging Face Hub, once: 4 MB" in allowed.stderr
    assert f"Using acme/old@{COMMIT}" in allowed.stderr
    assert not [each for each in requests if "discussions" in each or "refs" in each]

    offline = predict("--allow-pickle", HF_HUB_OFFLINE="1")
    assert offline.stdout == allowed.stdout != "" and "Downloading" not in offline.stderr

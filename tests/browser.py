"""Headless Chromium, for the tests and for the picture of the report."""

import os
import shutil
import subprocess
import tempfile

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chrome")
_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync"""


def visit(url, *flags):
    """What the browser printed."""
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [BROWSER, *_FLAGS.split(), *as_root, f"--user-data-dir={profile}", *flags, url]
        done = subprocess.run(command, check=True, capture_output=True, text=True, timeout=300)
    return done.stdout

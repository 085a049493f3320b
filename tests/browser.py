"""Headless Chromium, for the tests and for the picture of the report."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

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


@contextmanager
def window(width, height=800, **device):
    """A page to click about in, which can reach this machine only."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER)
        context = browser.new_context(viewport={"width": width, "height": height}, **device)
        context.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "file:")),
            lambda route: route.abort(),
        )
        context.set_default_timeout(90_000)
        yield context.new_page()

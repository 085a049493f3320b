"""The page's server. It answers its own page, and no other site in the same browser."""

import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from sentiquant.audit.sheet import CANT_TELL, cant_tell_codes
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.labelling.live_sheet import Change, LiveSheet
from sentiquant.labelling.widths import Widths
from sentiquant.runtime.ports import LOOPBACK, listen

_PAGE = Path(__file__).with_name("page")
_MAX_BYTES = 16 << 20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Saving(BaseModel):
    key: str  # of the sheet that the page shows
    changes: list[Change]


def serve_page(sheet: LiveSheet, widths: Widths | None, next_command: str, port: int) -> None:
    """Until Ctrl-C."""
    app = _make_app(sheet, widths, next_command)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with listen(port) as socket:
        serving = threading.Thread(target=server.run, args=[[socket]])
        serving.start()
        try:
            with suppress(KeyboardInterrupt):
                _announce(sheet, f"http://{LOOPBACK}:{port}/")
                if widths:
                    widths.follow()
                threading.Event().wait()
        finally:
            server.should_exit = True
            serving.join()


def _announce(sheet: LiveSheet, address: str) -> None:
    say(f"Label {sheet.path} at {address}\nEach label is saved at once. Press Ctrl-C to stop.")
    if sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _make_app(sheet: LiveSheet, widths: Widths | None, next_command: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    one_at_a_time = threading.Lock()

    def state() -> dict[str, Any]:
        if widths:
            widths.update(sheet.sheet)
        return {
            "key": sheet.key,
            "rows_mark": sheet.rows_mark,
            "labels": sheet.labels,
            "lost": sheet.lost,
            "outside_edits": sheet.outside_edits,
            "open_elsewhere": sheet.is_open_elsewhere,
            "intervals": widths and {"aim": widths.aim, **(widths.latest or {})},
        }

    @app.get("/api/sheet")
    def whole_sheet() -> Response:
        scale = sheet.scale
        with one_at_a_time:
            sheet.refresh()
            about = {
                "name": sheet.path.name,
                "choices": [str(label) for label in scale.labels],
                "range": None if scale.ordered else [scale.low, scale.high],
                "cant_tell": CANT_TELL if cant_tell_codes(scale) else None,
                "next_command": next_command,
                "rows": sheet.rows.to_dict("records"),
            }
            return JSONResponse(about | state())

    @app.post("/api/labels")
    def save(saving: _Saving) -> Response:
        """With no changes, it only tells how things stand."""
        if saving.key != sheet.key:
            raise InputError("Another sheet is now served at this address. Reload the page.")
        with one_at_a_time:
            refused = sheet.save(saving.changes)
            return JSONResponse({"refused": refused} | state())

    for kind in (InputError, OSError):
        app.add_exception_handler(kind, lambda _, error: _refusal(409, str(error)))
    app.middleware("http")(_guard)
    app.mount("/", StaticFiles(directory=_PAGE, html=True))
    return app


async def _guard(request: Request, proceed: Callable[..., Awaitable[Response]]) -> Response:
    response = _refusal_of(request) or await proceed(request)
    response.headers.update(_HEADERS)
    return response


def _refusal_of(request: Request) -> Response | None:
    headers = request.headers
    host = headers.get("host", "")
    # A site can point a name of its own at this machine, and would then be this page's origin.
    if host.partition(":")[0] not in (LOOPBACK, "localhost"):
        return _refusal(403, f"Open this page at {LOOPBACK}.")
    own_origin = f"http://{host}"
    other_origin = headers.get("origin", own_origin) != own_origin
    other_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    is_the_page = request.url.path == "/"  # a link may open it, as it holds no text
    if (other_origin or other_site) and not is_the_page:
        return _refusal(403, "Only the labelling page may ask this.")
    if request.method != "POST":
        return None
    if headers.get("content-type") != "application/json":
        return _refusal(415, "Send the header Content-Type: application/json.")
    if int(headers.get("content-length", _MAX_BYTES)) >= _MAX_BYTES:
        return _refusal(413, f"Send Content-Length, and under {_MAX_BYTES >> 20} MB.")
    return None


def _refusal(status: int, problem: str) -> Response:
    return JSONResponse({"problem": problem}, status)

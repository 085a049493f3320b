"""The page's server. It answers its own page: no other site, and no other user of the machine."""

import secrets
import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from sentiquant.analysis.audit.labelling.live_sheet import Edit, LiveSheet
from sentiquant.analysis.audit.labelling.widths import Widths
from sentiquant.analysis.audit.sheet import CANT_TELL, cant_tell_codes
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.runtime.ports import LOOPBACK, listen
from sentiquant.scales import Scale
from sentiquant.scales.labels import rating

_PAGE = Path(__file__).with_name("page")
_PUBLIC = {"/", *(f"/{file.name}" for file in _PAGE.iterdir())}  # they hold no text
_MAX_BYTES = 16 << 20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Saving(BaseModel):
    key: str  # of the sheet that the page shows
    changes: list[Edit]


def serve_page(sheet: LiveSheet, widths: Widths | None, next_command: str, port: int) -> None:
    """Serve the page until Ctrl-C."""
    token = secrets.token_urlsafe(24)
    app = _make_app(sheet, widths, next_command, token)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with listen(port) as socket, TemporaryDirectory() as private:
        serving = threading.Thread(target=server.run, args=[[socket]])
        serving.start()
        try:
            with suppress(KeyboardInterrupt):
                _announce(sheet, f"http://{LOOPBACK}:{port}/?token={token}", Path(private))
                if widths:
                    widths.follow()
                threading.Event().wait()
        finally:
            server.should_exit = True
            serving.join()


def _announce(sheet: LiveSheet, address: str, private: Path) -> None:
    say(f"Label {sheet.path} at {address}\nEach label is saved at once. Press Ctrl-C to stop.")
    if sys.stdout.isatty():
        # Other users can see a browser's arguments, so it is given a file that leads there.
        redirect = private / "open.html"
        redirect.write_text(f'<meta http-equiv="refresh" content="0; url={address}">')
        threading.Thread(target=webbrowser.open, args=[redirect.as_uri()], daemon=True).start()


def _make_app(sheet: LiveSheet, widths: Widths | None, next_command: str, token: str) -> FastAPI:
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
                "numbers": _numbers(scale),
                "range": None if scale.ordered else [scale.low, scale.high],
                "cant_tell": CANT_TELL if cant_tell_codes(scale) else None,
                "next_command": next_command,
                "rows": sheet.rows.to_dict("records"),
            }
            return JSONResponse(about | state())

    @app.post("/api/labels")
    def save(saving: _Saving) -> Response:
        """Save any changes, and say how things stand."""
        if saving.key != sheet.key:
            raise InputError("Another sheet is now served at this address. Reload the page.")
        with one_at_a_time:
            refused = sheet.save(saving.changes)
            return JSONResponse({"refused": refused} | state())

    for kind in (InputError, OSError):
        app.add_exception_handler(kind, lambda _, error: _refusal(409, str(error)))
    app.middleware("http")(partial(_guard, token))
    app.mount("/", StaticFiles(directory=_PAGE, html=True))
    return app


def _numbers(scale: Scale) -> list[float | None] | None:
    """The labels' numbers, if each has a different one."""
    numbers = [rating(label) for label in scale.labels]
    return numbers if numbers and len(set(numbers) - {None}) == len(numbers) else None


async def _guard(
    token: str, request: Request, proceed: Callable[..., Awaitable[Response]]
) -> Response:
    response = _refusal_of(request, token) or await proceed(request)
    response.headers.update(_HEADERS)
    return response


def _refusal_of(request: Request, token: str) -> Response | None:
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
    given = request.query_params.get("token", "")
    has_the_token = secrets.compare_digest(given.encode(), token.encode())
    if not (has_the_token or request.scope["path"] in _PUBLIC):
        return _refusal(403, "Open the whole address that `sentiquant label` printed this time.")
    if request.method != "POST":
        return None
    if headers.get("content-type") != "application/json":
        return _refusal(415, "Send the header Content-Type: application/json.")
    if int(headers.get("content-length", _MAX_BYTES)) >= _MAX_BYTES:
        return _refusal(413, f"Send Content-Length, and under {_MAX_BYTES >> 20} MB.")
    return None


def _refusal(status: int, problem: str) -> Response:
    return JSONResponse({"problem": problem}, status)

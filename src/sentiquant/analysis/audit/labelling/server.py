"""The page's server. It answers its own page: no other site, and nobody without its token."""

import re
import secrets
import sys
import threading
import webbrowser
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from sentiquant.analysis.audit.labelling.live_sheet import Edit, LiveSheet
from sentiquant.analysis.audit.labelling.widths import Widths
from sentiquant.analysis.audit.sheet import CANT_TELL, cant_tell_codes
from sentiquant.analysis.themes.columns import theme_column
from sentiquant.console import say
from sentiquant.errors import InputError
from sentiquant.runtime.ports import is_an_address, listen, name_to_open
from sentiquant.scales import Scale
from sentiquant.scales.labels import rating

_PAGE = Path(__file__).with_name("page")
_PUBLIC = {"/", *(f"/{file.name}" for file in _PAGE.iterdir())}  # they hold no text
_MAX_BYTES = 16 << 20
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")  # the header, with any port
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


class Guidance(NamedTuple):
    """What the page tells the labeller, beside the sheet."""

    next_command: str
    to_extend: Callable[[int, int], str]  # the command, given the sheet's rows and how many more
    theme_hints: Mapping[str, str]  # a few words to show under a theme's name


def serve_page(
    sheet: LiveSheet, widths: Widths | None, guidance: Guidance, host: str, port: int
) -> None:
    """Serve the page until Ctrl-C."""
    token, name = secrets.token_urlsafe(24), name_to_open(host)
    app = _make_app(sheet, widths, guidance)
    app.middleware("http")(partial(_guard, token, name))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    address = f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={token}"
    with listen(port, host) as socket, TemporaryDirectory() as private:
        if not ip_address(socket.getsockname()[0]).is_loopback:
            say(
                "Anyone on your network who has this address can read and label the sheet. "
                "Nothing is encrypted, so use a network that you trust."
            )
        serving = threading.Thread(target=server.run, args=[[socket]])
        serving.start()
        try:
            with suppress(KeyboardInterrupt):
                _announce(sheet, address, Path(private))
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


def _make_app(sheet: LiveSheet, widths: Widths | None, guidance: Guidance) -> FastAPI:
    app = FastAPI(openapi_url=None)
    one_at_a_time = threading.Lock()

    def state() -> dict[str, Any]:
        if widths:
            widths.update(sheet.sheet)
        intervals = widths.latest if widths else None
        return {
            "key": sheet.key,
            "layout_mark": sheet.layout_mark,
            "answers": sheet.answers,
            "lost": sheet.lost,
            "outside_edits": sheet.outside_edits,
            "open_elsewhere": sheet.is_open_elsewhere,
            "intervals": intervals,
            "extend_command": _to_extend(len(sheet.rows), intervals or {}, guidance),
        }

    @app.get("/api/sheet")
    def whole_sheet() -> Response:
        scale, hints = sheet.scale, guidance.theme_hints
        with one_at_a_time:
            sheet.refresh()
            about = {
                "name": sheet.path.name,
                "choices": [str(label) for label in scale.labels],
                "numbers": _numbers(scale),
                "range": None if scale.ordered else [scale.low, scale.high],
                "cant_tell": CANT_TELL if cant_tell_codes(scale) else None,
                "themes": [
                    {"name": name, "column": theme_column(name), "hint": hints.get(name, "")}
                    for name in sheet.themes
                ],
                "next_command": guidance.next_command,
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
    app.mount("/", StaticFiles(directory=_PAGE, html=True))
    return app


def _to_extend(rows: int, intervals: dict[str, Any], guidance: Guidance) -> str:
    """The command for a sheet that would reach the aim or, if that is unknown, twice the size."""
    if not (needed := intervals.get("needed")):
        return guidance.to_extend(rows, rows)
    return guidance.to_extend(rows, max(intervals["labels"] + needed - rows, 1))


def _numbers(scale: Scale) -> list[float | None] | None:
    """The labels' numbers, if each has a different one."""
    numbers = [rating(label) for label in scale.labels]
    return numbers if numbers and len(set(numbers) - {None}) == len(numbers) else None


async def _guard(
    token: str, name: str, request: Request, proceed: Callable[..., Awaitable[Response]]
) -> Response:
    response = _refusal_of(request, token, name) or await proceed(request)
    response.headers.update(_HEADERS)
    return response


def _refusal_of(request: Request, token: str, name: str) -> Response | None:
    headers = request.headers
    host = headers.get("host", "")
    if not _is_own_host(host, name):
        return _refusal(403, "Open this page at the address that `sentiquant label` printed.")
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


def _is_own_host(header: str, name: str) -> bool:
    """A site can point a name of its own at this machine, and would then be this page's origin.

    It can't do so with an address, so any of those will do.
    """
    found = _HOST.fullmatch(header.lower())
    host = (found[1] or found[2]) if found else ""
    return host in (name.lower(), "localhost") or is_an_address(host)


def _refusal(status: int, problem: str) -> Response:
    return JSONResponse({"problem": problem}, status)

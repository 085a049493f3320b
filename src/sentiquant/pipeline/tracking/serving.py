"""MLflow's own scoring server, on loopback and with a limit on a request's size."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import mlflow
import uvicorn
from fastapi import Request, Response
from mlflow.pyfunc import PyFuncModel, scoring_server

from sentiquant.console import say
from sentiquant.pipeline.tracking.invocations import answer, refusal
from sentiquant.pipeline.tracking.logged_model import model_arguments
from sentiquant.predictor import Predictor
from sentiquant.runtime.ports import LOOPBACK, require_free

MAX_BYTES = 32 << 20


def serve_predictor(predictor: Predictor, description: str, port: int) -> None:
    require_free(port)
    with tempfile.TemporaryDirectory() as scratch:
        saved, wrapped = Path(scratch, "predictor"), Path(scratch, "model")
        predictor.save(saved)
        mlflow.pyfunc.save_model(str(wrapped), **model_arguments(saved, predictor))
        model = mlflow.pyfunc.load_model(str(wrapped))
    app = scoring_server.init(model)
    app.middleware("http")(partial(_invoke, model))
    say(f"Serving {description} at http://{LOOPBACK}:{port}/invocations. Press Ctrl-C to stop.")
    uvicorn.run(app, host=LOOPBACK, port=port, log_level="warning")


async def _invoke(
    model: PyFuncModel, request: Request, proceed: Callable[..., Awaitable[Response]]
) -> Response:
    """Answer `/invocations` in place of MLflow's route, which times out on an encoder."""
    if (request.method, request.url.path) != ("POST", "/invocations"):
        return await proceed(request)
    if "content-type" not in request.headers:
        return refusal(415, "Send the header Content-Type: application/json or text/csv.")
    if "content-length" not in request.headers:
        return refusal(411, "Send the header Content-Length.")
    if int(request.headers["content-length"]) > MAX_BYTES:
        async for _ in request.stream():  # unread, the client would see a reset and not the reason
            pass
        return refusal(413, f"The request is over the limit of {MAX_BYTES >> 20} MB. Send less.")
    body = await request.body()
    return await asyncio.to_thread(answer, model, body, request.headers["content-type"])

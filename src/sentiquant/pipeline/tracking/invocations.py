"""Answering a request to `/invocations`, in MLflow's protocol."""

import csv
import io
import json
from collections.abc import Iterator

from fastapi import Response
from fastapi.responses import JSONResponse
from mlflow.exceptions import MlflowException
from mlflow.pyfunc import PyFuncModel, scoring_server

from sentiquant.errors import InputError
from sentiquant.spelling import one_spelling

_CSV, _JSON = scoring_server.CONTENT_TYPE_CSV, scoring_server.CONTENT_TYPE_JSON


def answer(model: PyFuncModel, body: bytes, content_type: str) -> Response:
    try:
        if content_type.partition(";")[0].strip() == _CSV:
            body, content_type = _csv_as_json(body), content_type.replace(_CSV, _JSON)
        schema = model.metadata.get_input_schema()
        reply = scoring_server.invocations(body, content_type, model, schema)
    except InputError as error:
        return refusal(400, str(error))
    except RecursionError:
        return refusal(400, "The JSON is nested too deeply. Send a table of strings.")
    except MlflowException as error:
        return Response(error.serialize_as_json(), error.get_http_status_code(), media_type=_JSON)
    if reply.status != 200:
        return refusal(reply.status, reply.response)
    return Response(reply.response, media_type=_JSON)


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error_code": "BAD_REQUEST", "message": message}, status)


def _csv_as_json(body: bytes) -> bytes:
    """The CSV as JSON strings. MLflow would read `N/A` as null, and shift a long row."""
    try:
        header, *rows = _rows(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("The CSV is not UTF-8. Send it as UTF-8.") from None
    header = [one_spelling(name) for name in header]  # or `Aspect` would be ignored
    if repeated := [name for name in ("text", "aspect", "group") if header.count(name) > 1]:
        raise InputError(f"The CSV has two columns called {repeated[0]}. Send one.")
    return json.dumps({"dataframe_split": {"columns": header, "data": rows}}).encode()


def _rows(text: str) -> Iterator[list[str]]:
    reader, width = csv.reader(io.StringIO(text, newline=""), strict=True), 0
    try:
        for cells in filter(None, reader):
            width = width or len(cells)
            if len(cells) != width:
                raise csv.Error(f"the header has {width} cells, and this row has {len(cells)}")
            yield cells
    except csv.Error as error:
        raise InputError(
            f"line {reader.line_num} of the CSV: {error}. Put quotes around a text that holds a "
            "comma, a quote or a line break, and double the quotes inside it."
        ) from None
    if not width:
        raise InputError("The CSV is empty. Send a header with `text`, and rows.")

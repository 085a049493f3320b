import io
import json
import os
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow.pyfunc.scoring_server import predictions_to_json

import sentiquant
from sentiquant.pipeline.tracking.serving import MAX_BYTES
from sentiquant.tracking.pyfunc import MAX_ROWS
from tests import workspaces

JSON = "application/json"
OURS = ["sentiquant", "serve", "shop"]
ours_only = pytest.mark.parametrize("address", [OURS], indirect=True, ids=["sentiquant"])
PLAIN = ["mlflow", "models", "serve", "-m", "models:/shop@champion", "--env-manager", "local"]


@pytest.fixture(
    scope="module",
    params=[OURS, pytest.param(PLAIN, marks=pytest.mark.slow)],
    ids=["sentiquant", "mlflow"],
)
def address(request, trained):
    quiet = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"}
    if request.param == OURS:  # MLflow's limit on time would now cut off every request
        quiet["MLFLOW_SCORING_SERVER_REQUEST_TIMEOUT"] = "0"
    with workspaces.server(trained, *request.param, env=quiet) as (_, address):
        yield address


def post(address, body, kind=JSON):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        with urlopen(Request(f"{address}/invocations", data, {"Content-Type": kind})) as reply:
            return reply.status, pd.DataFrame(
                json.load(reply, parse_constant=pytest.fail)["predictions"]
            )
    except HTTPError as error:
        return error.code, json.load(error)["message"]


def test_it_answers_as_the_command_line_does(address, exported):
    table, model = workspaces.reviews(20, seed=3, groups=2), sentiquant.load(exported)
    table.loc[4, "Review"] = ""
    records = table[["Review", "Product"]].set_axis(["text", "group"], axis=1).to_dict("records")
    rows, expected = post(address, {"dataframe_records": records})[1], model.predict(table)
    assert rows["status"].tolist() == expected["status"].tolist()
    for column in ("prediction", "p_1"):
        np.testing.assert_allclose(rows[column].astype(float), expected[column].astype(float))
    options = {"output": "shares", "level": 0.8}
    shares = post(address, {"dataframe_records": records, "params": options})[1]
    expected = model.quantify(table, "Product", level=0.8)
    assert shares.to_numpy().tolist() == expected.to_numpy().tolist()
    assert post(address, {"inputs": {"text": ["awful", "superb"]}})[1]["prediction"].tolist() == [
        1,
        3,
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"dataframe_records": [{"text": "fine"}, {"text": None}]}, "row 1: `text` is null"),
        ({"dataframe_records": [{"text": None}]}, "row 0: `text` is null"),
        ({"dataframe_records": [{"words": "fine"}]}, "missing inputs ['text']"),
        ({"dataframe_records": [{"text": "a" * 100_001}]}, "the limit is 100,000"),
        ({"dataframe_records": [{"text": "a"}] * (MAX_ROWS + 1)}, "rows are over the limit"),
        ({"dataframe_records": [{"text": "a"}], "params": {"output": "both"}}, "rows or shares"),
        (b'{"dataframe_records": [', "valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_why_and_the_server_carries_on(address, body, cause):
    status, message = post(address, body)
    assert status == 400 and cause in message
    assert post(address, {"dataframe_records": [{"text": "superb"}]})[0] == 200


@ours_only
def test_a_body_over_the_limit_is_refused(address):
    status, message = post(address, b" " * (MAX_BYTES + 1))
    assert status == 413 and "limit of 32 MB" in message


def test_shares_of_unfamiliar_texts_are_uncorrected(address):
    records = [{"text": f"barang rusak dan pengiriman lama {number}"} for number in range(200)]
    shares = post(address, {"dataframe_records": records, "params": {"output": "shares"}})[1]
    assert set(shares["basis"]) == {"uncorrected"} and (shares["high"] - shares["low"] == 1).all()


def test_shares_of_blank_texts_are_null(address):
    records = [{"text": "", "group": "a"}, {"text": "superb", "group": "b"}]
    shares = post(address, {"dataframe_records": records, "params": {"output": "shares"}})[1]
    assert shares["share"].isna().tolist() == [True] * 3 + [False] * 3


def test_a_blank_row_among_worded_labels_is_null(tmp_path):
    table = workspaces.reviews(90, noise=0).replace({1: "bad", 2: "ok", 3: "good"})
    root = workspaces.make(tmp_path / "shop", table, trials=1, scale="bad,ok,good")
    workspaces.run_stages(root)
    model = mlflow.pyfunc.load_model(
        workspaces.client(root).get_model_version_download_uri("shop", "1")
    )
    reply = io.StringIO()
    predictions_to_json(model.predict(pd.DataFrame({"text": ["superb", ""]})), reply)
    answered, blank = json.loads(reply.getvalue(), parse_constant=pytest.fail)["predictions"]
    assert answered["prediction"] == "good" and answered["p_good"] > 0.5
    assert (blank["prediction"], blank["p_good"]) == (None, None)


@ours_only
def test_csv_cells_stay_text(address):
    body = (
        b'\xef\xbb\xbfid, Text,Group\r\n1,N/A,NA\r\n\r\n2,"superb,\nkind",null\r\n3,,NA\r\n4,5,NA'
    )
    records = [{"text": text} for text in ("N/A", "superb,\nkind", "", "5")]
    status, rows = post(address, body, "text/csv; charset=utf-8")
    assert status == 200 and rows.equals(post(address, {"dataframe_records": records})[1])


@ours_only
@pytest.mark.parametrize(
    ("body", "kind", "status", "cause"),
    [
        (b"text\nawful, but superb\n", "text/csv", 400, "line 2 of the CSV"),
        (b"text,group\na,b\nc\n", "text/csv", 400, "line 3 of the CSV"),
        (b'text\n"awful\nsuperb\n', "text/csv", 400, "Put quotes"),
        (b"text,text\na,b\n", "text/csv", 400, "two columns"),
        (b"text\ncaf\xe9\n", "text/csv", 400, "UTF-8"),
        (b"\n", "text/csv", 400, "empty"),
        (b'{"inputs": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", JSON, 400, "nested"),
        (b'{"inputs": {"text": ' + b"[" * 900 + b"]" * 900 + b"}}", JSON, 400, ""),
        (b"text", "text/plain", 415, "content types"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_body_is_refused_in_json(address, body, kind, status, cause):
    answered, message = post(address, body, kind)
    assert answered == status and cause in message

"""The labelling page, in a real browser and against the real server."""

import json
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from sentiquant.analysis.audit.sheet import Sheet
from sentiquant.files.cells import as_text
from tests.audit.conftest import WORDS, filled, posts
from tests.browser import BROWSER, window
from tests.encoders import save_encoder
from tests.workspaces import background, free_port

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs Chromium")]
expect.set_options(timeout=60_000)


@contextmanager
def labelling(options, port=None):
    port = port or free_port()
    command = ["sentiquant", "label", *options.split(), "--port", port]
    with background(Path(), *command, stderr=subprocess.PIPE, text=True) as process:
        announcement = next((line for line in process.stderr if "http://" in line), None)
        assert announcement, "it stopped before it served"
        yield process, announcement.split()[-1]


def api(address, name):
    """The path of one of the server's endpoints, with the token."""
    return f"/api/{name}?{urlsplit(address).query}"


def asked(port, method, path, body=None, host="127.0.0.1", **headers):
    connection = HTTPConnection(host, port)
    connection.request(method, path, body, headers)
    return connection.getresponse()


def on_disk(name):
    return Sheet.read(Path(name)).labels.tolist()


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
    saved(page)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_thirty_labels_by_keyboard_outlast_a_kill_and_give_a_filled_sheets_shares(run, cli, name):
    posts(400).to_csv("posts.csv", index=False)
    run(f"audit posts.csv LLM --by shop --total 30 -o {name}")
    direct = filled(Sheet.read(Path(name)).table)
    direct.loc[direct.index[25], "label"] = "can't tell"
    direct.to_csv("direct.csv", index=False)
    keys = [str(WORDS.index(label) + 1) if label in WORDS else "c" for label in direct["label"]]
    port = free_port()

    def label(rows):
        for row in rows:
            expect(page.locator("#text")).to_have_text(direct["text"].iloc[row])
            page.keyboard.press(keys[row])

    with window(1100) as page:
        with labelling(name, port) as (process, address):
            page.goto(address)
            label(range(9))
            page.keyboard.press("1" if keys[9] != "1" else "2")
            page.keyboard.press("Backspace")
            label(range(9, 17))
            saved(page)
            assert "left" in page.inner_text("#time") and "17 of 30" in page.inner_text("#count")
            sent = json.load(asked(port, "GET", api(address, "sheet")))
            assert set(sent["rows"][0]) == {"id", "text", "aspect"}
            process.send_signal(signal.SIGSTOP)
            label([17])
        expect(page.locator("#problem")).to_contain_text("The server has stopped")
        page.keyboard.press("1")  # it takes no label that it can't save
        assert on_disk(name) == [*direct["label"][:17], *[""] * 13]

        with labelling(f"{name} --file posts.csv --width 0.9", port) as (process, address):
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(address)
            label(range(18, 30))
            expect(page.locator("#ending")).to_have_text("Every text has its label.")
            expect(page.locator("#width")).to_contain_text("With 30 labels")
            command, shown = page.inner_text("#command"), page.inner_text("#width")
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0 and command in process.stderr.read()

    assert on_disk(name) == direct["label"].tolist()
    expected = run("quantify posts.csv LLM --by shop --audit direct.csv")[0]
    assert cli(*shlex.split(command)[1:], "-o", "shares.csv")[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv("shares.csv"), expected)
    margin = 100 * (expected["high"] - expected["low"]).mean() / 2
    assert f"each shop’s shares are known to about ±{margin:.0f} points" in shown


def test_the_next_text_waits_for_no_server_on_a_sheet_of_20000(run):
    posts(20_000).to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --total 20000 -o sheet.xlsx")
    texts = Sheet.read(Path("sheet.xlsx")).table["text"].tolist()
    with window(390) as page, labelling("sheet.xlsx") as (process, address):
        page.goto(address)
        saved(page)
        process.send_signal(signal.SIGSTOP)
        for text in texts[:20]:
            assert page.inner_text("#text") == text
            page.keyboard.press("3")
        process.send_signal(signal.SIGCONT)
        saved(page)
    assert on_disk("sheet.xlsx")[:21] == ["good"] * 20 + [""]


def test_ctrl_c_stops_it_cleanly_while_an_encoder_is_scoring(run, tmp_path):
    file = posts(40_000)
    file["text"] += " post" * 30
    file.to_csv("posts.csv", index=False)
    save_encoder(tmp_path / "bert", file["text"][:100], width=1536, labels=2)
    filled(run("audit posts.csv --total 20")[0]).to_csv("sheet.csv", index=False)
    options, port = "sheet.csv --model hf:bert --scale bad,ok,good --file posts.csv", free_port()
    with labelling(options, port) as (process, address):
        asked(port, "GET", api(address, "sheet"))
        (watchdog := threading.Timer(90, process.kill)).start()
        assert any(line.startswith("Scoring about") for line in process.stderr)
        watchdog.cancel()
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0 and "20 of 20 rows" in process.stderr.read()


def test_two_tabs_and_a_spreadsheet_overwrite_nothing_silently(run):
    posts(50).to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --total 9 -o sheet.csv")
    older_copy = pd.read_csv("sheet.csv", dtype=str)
    with window(800) as first, labelling("sheet.csv") as (_, address):
        second = first.context.new_page()
        for tab in (first, second):
            tab.goto(address)
            saved(tab)
        first.keyboard.press("1")
        saved(first)
        expect(second.locator("#count")).to_contain_text("1 of 9")
        second.keyboard.press("3")
        expect(second.locator("#notice")).to_contain_text(
            "Text 1 was labelled “bad” in another tab"
        )
        assert on_disk("sheet.csv")[:2] == ["bad", ""]

        older_copy.loc[4, "label"] = "OK"
        older_copy.to_csv("sheet.csv", sep=";", index=False)
        expect(first.locator("#lost")).to_contain_text("without 1 of the labels")
        first.keyboard.press("r")
        saved(first)
        assert on_disk("sheet.csv")[:5] == ["bad", "", "", "", "OK"]


def test_a_correction_that_an_older_copy_undoes_is_put_back(run):
    posts(50).to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --total 9 -o sheet.csv")
    with window(800) as page, labelling("sheet.csv") as (_, address):
        page.goto(address)
        saved(page)
        press(page, "1")
        older_copy = Path("sheet.csv").read_bytes()
        press(page, "Backspace 3")
        Path("sheet.csv").write_bytes(older_copy)
        expect(page.locator("#lost")).to_contain_text("without 1 of the labels")
        press(page, "r")
        assert on_disk("sheet.csv")[:2] == ["good", ""]


@pytest.mark.parametrize(
    ("scale", "keys", "stored"),
    [
        ("-1..1", "1 Enter - 0 . 9 Enter 0 , 2 5 Enter", ["1.0", "-0.9", "0.25"]),
        ("0..10", "1 0 Enter 7 Enter Enter Enter", ["10.0", "7.0"]),
        ("0..10", "3 Enter 8 Backspace Backspace 9 Enter", ["3.0", "9.0"]),
        ("0..10", "3 Enter Backspace 4 Enter 1 1 Enter", ["4.0"]),
        ("0,1,2,3,4,5,6,7,8,9,10", "1 0 Enter 1 Enter", ["10", "1"]),
        ("-1,0,1", "1 Enter - 1 Enter 2 Enter", ["1", "-1"]),
        ("3:bad,2:ok,1:good", "1 3", ["1:good", "3:bad"]),
    ],
)
def test_what_is_typed_is_what_is_stored(run, scale, keys, stored):
    posts(50).to_csv("posts.csv", index=False)
    run(f"audit posts.csv --scale={scale} --total 9 -o sheet.csv")
    with window(800) as page, labelling("sheet.csv") as (_, address):
        page.goto(address)
        saved(page)
        press(page, keys)
    assert on_disk("sheet.csv") == stored + [""] * (9 - len(stored))


def themed_sheet(run, scale, name="sheet.csv"):
    posts(50).to_csv("posts.csv", index=False)
    names = ["Food", "Cabin crew", "Séats", "Q1", "Q2", "<i>Wifi</i>"]
    Path("frame.txt").write_text("\n".join([*names, *(f"Spare {n}" for n in range(44))]), "utf-8")
    run(f"audit posts.csv --scale={scale} --themes frame.txt --total 9 -o {name}")


def answers(name):
    table = Sheet.read(Path(name)).table.loc[:, "label":].apply(as_text)
    rows = table.rename(columns=lambda column: column.removeprefix("theme: ")).to_dict("records")
    return [{name: cell for name, cell in row.items() if cell} for row in rows if row["label"]]


def test_three_themes_of_fifty_take_a_few_keys_and_can_be_corrected(run):
    themed_sheet(run, "bad,ok,good", "sheet.xlsx")
    with window(1200) as page, labelling("sheet.xlsx") as (_, address):
        page.goto(address)
        saved(page)
        press(page, "f 1 c r 3 s e a 2")
        assert answers("sheet.xlsx") == [] and not page.locator("i").count()
        press(page, "2  q 2 1 z z 3 Escape ?  w Backspace Backspace 3")
        first = {"label": "ok", "Food": "bad", "Cabin crew": "good", "Séats": "ok"}
        others = [{"label": "can't tell", "Q2": "bad"}, {"label": "good"}]
        assert answers("sheet.xlsx") == [first, *others]

        press(page, "w 1 Backspace Backspace Backspace")
        expect(page.locator("#mentioned")).to_contain_text("Cabin crew: good")
        press(page, "f Enter Backspace Backspace q ArrowDown 3")
        del first["Food"]
        assert answers("sheet.xlsx") == [first | {"Q2": "good"}, *others]
        press(page, "ArrowRight ArrowRight ArrowRight 1")
        assert answers("sheet.xlsx")[3] == {"label": "bad", "<i>Wifi</i>": "bad"}
        assert page.text_content("#command").startswith("sentiquant themes posts.csv")
        assert "--themes frame.txt --audit sheet.xlsx" in page.text_content("#command")


@pytest.mark.parametrize(
    ("scale", "keys", "food", "label"),
    [
        ("-1..1", "f o - 0 . 5 Enter Enter 1 Enter", "-0.5", "1.0"),
        ("0,1,2,3,4,5,6,7,8,9,10", "f 1 0 Enter 7 Enter", "10", "7"),
        ("a,b,c,d,e,f,g,h,i,j,k", "f 1 1 Enter 2 Enter", "k", "b"),
    ],
)
def test_themes_take_scores_too(run, scale, keys, food, label):
    themed_sheet(run, scale)
    with window(800) as page, labelling("sheet.csv") as (_, address):
        page.goto(address)
        saved(page)
        press(page, keys)
    assert answers("sheet.csv") == [{"label": label, "Food": food}]


def test_themes_and_the_list_by_touch(run):
    themed_sheet(run, "bad,ok,good")
    with window(390, has_touch=True) as page, labelling("sheet.csv") as (_, address):

        def tap(*names):
            for name in names:
                page.get_by_role("button", name=name).first.tap()
            saved(page)

        page.goto(address)
        tap("Spare 43", "bad", "Food", "good", "ok", "Can’t tell", "ok", "List")
        assert page.locator("#list-rows strong").all_inner_texts()[2:] == ["ok", "next"]
        page.select_option("#list-filter", "Label: can't tell")
        page.locator("#list-rows button").tap()
        page.locator("#choices button").first.tap()
        tap("List")
        page.select_option("#list-filter", "Theme: Food")
        page.locator("#list-rows button").tap()
        tap("Food: good", "Not mentioned")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    expected = [{"label": "ok", "Spare 43": "bad"}, {"label": "bad"}, {"label": "ok"}]
    assert answers("sheet.csv") == expected


def test_the_width_waits_outlasts_a_restart_and_leads_to_a_larger_sheet(run, cli):
    posts(4000).to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --by shop --seed 4 --total 32 -o sheet.csv")
    keys = [str(WORDS.index(label) + 1) for label in pd.read_csv("sheet.csv")["truth"]]
    with window(800) as page:
        with labelling("sheet.csv --file posts.csv --width 0.2") as (_, address):
            page.goto(address)
            saved(page)
            press(page, "c " + " ".join(keys[1:5]))
            expect(page.locator("#width")).to_contain_text("After 30 labels")
        with labelling("sheet.csv") as (_, address):
            page.goto(address)
            saved(page)
            press(page, " ".join(keys[5:]))
            expect(page.locator("#width")).to_contain_text("With 32 labels, each shop’s shares")
            expect(page.locator("#width")).to_contain_text("more labels would make that ±10 points")
            command = shlex.split(page.inner_text("#extend-command"))
        assert cli(*command[1:])[0] == 0
        with labelling(command[-1]) as (_, address):
            page.goto(address)
            expect(page.locator("#place")).to_have_text("Text 33")
            expect(page.locator("#width")).to_contain_text("would make that ±10 points")
        Path("posts.csv").unlink()
        with labelling("sheet.csv") as (_, address):
            page.goto(address)
            expect(page.locator("#count")).to_have_text("32 of 32 labelled")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_another_host_keeps_the_guards(run):
    posts(50).to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --total 9 -o sheet.csv")
    port = free_port()
    with labelling("sheet.csv --host 127.0.0.2", port) as (_, address):
        assert address.startswith(f"http://127.0.0.2:{port}/?token=")
        get, reading = partial(asked, port, "GET", host="127.0.0.2"), api(address, "sheet")
        assert get(reading).status == 200
        assert get("/api/sheet").status == get(reading, Origin="http://other.test").status == 403
        for name in ("other.test", "127.0.0.2.other.test", "127.0.0.2:80/?"):
            assert get(reading, Host=name).status == 403
    with labelling("sheet.csv", port) as (_, address):
        assert address.startswith("http://127.0.0.1:")


def test_a_range_at_phone_width_with_any_text(run):
    texts = [
        "<img src=x onerror=\"document.title='ran'\">" + "x" * 300,
        "الخدمة سيئة جدا! 123",
        "ok",
    ]
    pd.DataFrame({"text": texts, "brand": "<i>Acme</i>"}).to_csv("posts.csv", index=False)
    run("audit posts.csv --aspect brand --scale=-1..1 --total 3 -o sheet.csv")
    drawn = pd.read_csv("sheet.csv")["text"]
    with window(390) as page, labelling("sheet.csv") as (_, address):
        page.goto(address)
        for text, keys in zip(drawn, [["ArrowLeft"] * 3, ["1"], ["0"]], strict=True):
            expect(page.locator("#text")).to_have_text(text)
            assert (
                page.inner_text("#aspect") == "<i>Acme</i>" and not page.locator("img, i").count()
            )
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            direction = page.locator("#text").evaluate("text => getComputedStyle(text).direction")
            assert (direction == "rtl") == (text == texts[1])
            for key in [*keys, "Enter"]:
                page.keyboard.press(key)
        saved(page)
    assert pd.read_csv("sheet.csv")["label"].tolist() == [-0.3, 1, 0]


def test_another_site_or_user_can_neither_read_nor_write(run, tmp_path):
    posts(50).to_csv("posts.csv", index=False)
    run("audit posts.csv LLM --total 9 -o sheet.csv")
    port = free_port()
    (tmp_path / "other.html").write_text("<p>Another site</p>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with (
        window(800) as page,
        labelling("sheet.csv", port) as (_, address),
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as other,
    ):
        threading.Thread(target=other.serve_forever, daemon=True).start()
        reading, writing = api(address, "sheet"), api(address, "labels")
        sheet = json.load(asked(port, "GET", reading))
        change = {"id": sheet["rows"][0]["id"], "answer": {"label": "bad"}, "replaces": [{}]}
        body = json.dumps({"key": sheet["key"], "changes": [change]})
        page.goto(f"http://127.0.0.1:{other.server_port}/other.html")
        urls = [f"http://127.0.0.1:{port}{path}" for path in (reading, writing)]
        assert page.evaluate(_TRY, [*urls, body]) == ["rejected"] * 3
        page.evaluate(_FRAME, address)
        assert not page.frames[1].locator("#text").count()
        other.shutdown()

        as_json = {"Content-Type": "application/json"}
        assert asked(port, "GET", reading, Host=f"other.test:{port}").status == 403
        assert asked(port, "POST", writing, body, Origin="null", **as_json).status == 403
        for query in (
            "",
            "?token=",
            "?token=guess",
            "?token=%C3%A9",
        ):  # another user of the machine
            assert asked(port, "GET", f"/api/sheet{query}").status == 403
            assert asked(port, "POST", f"/api/labels{query}", body, **as_json).status == 403
        page.goto(address.partition("?")[0])
        expect(page.locator("#problem")).to_contain_text("Open the whole address")
        assert not any(on_disk("sheet.csv"))
        assert asked(port, "POST", writing, body, **as_json).status == 200
        assert on_disk("sheet.csv")[0] == "bad"


_TRY = """([reading, writing, body]) => Promise.allSettled([
    fetch(reading),
    fetch(writing, {method: "POST", body}),
    fetch(writing, {method: "POST", body, headers: {"Content-Type": "application/json"}}),
]).then(results => results.map(each => each.status))"""
_FRAME = """src => new Promise(onload => document.body.append(
    Object.assign(document.createElement("iframe"), {src, onload: () => onload()})))"""

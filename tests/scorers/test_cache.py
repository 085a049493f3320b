import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import pytest

import sentiquant
from sentiquant import InputError
from sentiquant.runtime.score_cache import ScoreCache
from tests.encoders import save_classifier
from tests.workspaces import ROOT, reviews

TABLE = reviews(150, groups=3).rename(columns={"Review": "text"})
pytestmark = pytest.mark.filterwarnings("ignore:These .* are uncorrected")


def lengths(rows):
    return rows["text"].str.len().to_numpy(float)[:, None]


def test_no_text_is_scored_twice_or_kept(stars, score_cache, encoded, cli):
    twice = pd.concat([TABLE, TABLE]).assign(day=np.repeat(["2024-03-01", "2024-03-11"], 150))
    twice.to_csv("in.csv", index=False)
    common = ["in.csv", "--model", stars, "--scale", "1,2,3"]
    cli("audit", *common, "--total", 30, "-o", "sheet.csv")
    assert not encoded
    pd.read_csv("sheet.csv").eval("label = Stars").to_csv("sheet.csv", index=False)
    first = cli("quantify", *common, "--audit", "sheet.csv")
    assert cli("quantify", *common, "--audit", "sheet.csv") == first
    for options in (["quantify", "--date=day", "--every=week"], ["predict"]):
        assert cli(*options, *common)[0] == 0
    assert cli("evaluate", *common, "--label", "Stars")[0] == 0
    assert sum(encoded) == TABLE["text"].nunique()
    assert b"lovely" not in score_cache.read_bytes()


def test_a_trained_encoder_is_cached_too(score_cache, encoded):
    folder = ROOT / "tests" / "formats" / "v1" / "embedding"
    uncached = sentiquant.load(folder, cache=False).predict(TABLE[:60], text="text")
    assert not score_cache.exists()
    for _ in range(2):
        encoded.clear()
        answers = sentiquant.load(folder).predict(TABLE[:60], text="text")
        pd.testing.assert_frame_equal(answers, uncached)
    assert not encoded


def test_other_weights_labels_or_precision_share_nothing(tmp_path, score_cache, encoded):
    def scored(**options):
        encoded.clear()
        sentiquant.load("hf:model", **options).predict(TABLE[:20])
        return sum(encoded)

    save_classifier(tmp_path / "model", TABLE["text"])
    assert [scored(), scored(scale="1,2,3"), scored(precision="int8")] == [20, 0, 20]
    loaded_before = sentiquant.load("hf:model")
    save_classifier(tmp_path / "model", TABLE["text"], hidden_act="relu")
    assert [scored(), scored(cache=False), scored()] == [20, 20, 0]
    with pytest.raises(InputError, match="have changed"):
        loaded_before.predict(TABLE)


def test_the_aspect_is_part_of_the_key_if_it_is_read(score_cache):
    rows = pd.DataFrame({"text": "same", "aspect": ["a", "bb"]})
    cache = ScoreCache.of("model", on=True, reads_aspect=True)
    assert cache.scores(rows, lambda r: lengths(r.assign(text=r["aspect"]))).tolist() == [[1], [2]]


def test_the_oldest_go_at_the_limit(score_cache, monkeypatch):
    monkeypatch.setenv("SENTIQUANT_CACHE_MB", "0.1")
    cache, rows = ScoreCache.of("model", on=True), pd.DataFrame({"text": map(str, range(9000))})
    assert np.array_equal(cache.scores(rows, lengths), lengths(rows))
    assert 50_000 < score_cache.stat().st_size <= 100_000
    assert cache.holds(rows.iloc[[0, -1]]).tolist() == [False, True]
    monkeypatch.setenv("SENTIQUANT_CACHE_MB", "a lot")
    with pytest.raises(InputError, match="a number of megabytes"):
        cache.holds(rows)


def test_a_damaged_cache_costs_only_time(score_cache, capsys):
    score_cache.parent.mkdir()
    score_cache.write_text("not a database" * 100)
    assert np.array_equal(ScoreCache.of("model", on=True).scores(TABLE, lengths), lengths(TABLE))
    assert capsys.readouterr().err.count("Delete it") == 1


@pytest.mark.slow
def test_a_killed_run_keeps_its_scores_and_a_repeat_loads_no_model(stars, score_cache, encoded):
    def kept():
        with suppress(sqlite3.Error), closing(sqlite3.connect(score_cache)) as database:
            return database.execute("SELECT count(*) FROM scores").fetchone()[0]
        return 0

    table = reviews(12_000).drop_duplicates("Review")
    table.to_csv("in.csv", index=False)
    command = ["quantify", "in.csv", "--text", "Review", "--model", stars]
    with subprocess.Popen(["sentiquant", *command]) as process:
        while kept() < 300 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    before = kept()
    sentiquant.load(stars).quantify(table, text="Review")
    assert before >= 300 and sum(encoded) == len(table) - before > 0

    program = "from sentiquant.cli import main; main()"
    again = [sys.executable, "-X", "importtime", "-c", program, *command]
    imports = subprocess.run(again, capture_output=True, text=True, check=True).stderr
    assert "pandas" in imports and " torch" not in imports and " transformers" not in imports

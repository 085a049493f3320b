import json
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import sentiquant
from sentiquant.models.ensemble import MemberScores
from sentiquant.models.families import FAMILIES
from sentiquant.pipeline.promotion.record import read_events
from sentiquant.pipeline.tracking.logged_model import model_arguments
from sentiquant.predictor import LOADABLE, Predictor
from sentiquant.storage import checksum
from tests.formats.record import ROWS, answers

RECORDED = sorted(Path(__file__).parent.glob("v*/*"))

pytestmark = pytest.mark.filterwarnings("ignore:.*are uncorrected")


def test_every_family_is_recorded():
    assert set(FAMILIES) <= {folder.name for folder in RECORDED}


def test_every_class_that_can_be_loaded_is_recorded():
    structures = "".join((folder / "structure.json").read_text() for folder in RECORDED)
    assert {cls.__name__ for cls in LOADABLE} <= set(re.findall(r'"class": "(\w+)"', structures))


@pytest.mark.parametrize("folder", RECORDED, ids=lambda f: f"{f.parent.name}/{f.name}")
def test_a_released_model_gives_the_answers_that_it_gave(folder):
    """test_migrations.py has the shares of those that a migration changes."""
    rows, shares = answers(folder)
    recorded_rows, recorded_shares = (pd.read_csv(folder / f"{n}.csv") for n in ("rows", "shares"))
    same = partial(pd.testing.assert_frame_equal, check_dtype=False, atol=1e-5)
    same(rows[recorded_rows.columns], recorded_rows)
    if '"HeldOutErrors"' not in (folder / "structure.json").read_text():
        same(shares[recorded_shares.columns], recorded_shares)


def test_a_sheet_of_format_2_finds_its_rows():
    here = Path(__file__).parent
    sheet = pd.read_csv(here / "sheet-2.csv")
    shares = sentiquant.load(here / "v1" / "svm-gem").quantify(ROWS, "text", audit=sheet)
    found = shares[shares["share"] == 1].set_index("text")["label"]
    assert found.to_dict() == sheet.set_index("text")["label"].to_dict()


def test_sheets_of_format_3_find_their_rows_and_know_what_they_were_drawn_from():
    """The first is of rows 0 to 11. The second is of rows 12 to 19, less those of shop b."""
    here = Path(__file__).parent
    sheets = [pd.read_csv(here / f"sheet-3{letter}.csv") for letter in "ab"]
    file = pd.DataFrame({"text": [f"post {n}" for n in range(24)], "shop": [*"ab"] * 12, "llm": 1})
    model = sentiquant.load(predicted="llm", scale=[1, 2])
    shares = (
        model.quantify(file[2:], "text", audit=sheets, census=True)
        .query("label == 2")
        .set_index("text")
    )
    audited = shares.index[shares["basis"] == "audit"]
    assert set(audited) == {f"post {n}" for n in [*range(2, 12), 12, 14, 16, 18]}
    assert set(shares.index[shares["low"] == 1]) == set(pd.concat(sheets)["text"]) & set(audited)


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(RECORDED[0], tmp_path / "mine")


def edit_manifest(folder, **changes):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


@pytest.mark.parametrize("name", ["manifest.json", "structure.json", "arrays.safetensors"])
@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])]
)
def test_a_damaged_model_is_refused_by_name(saved, name, damage):
    damage(saved / name)
    with pytest.raises(sentiquant.InputError, match="mine is not a saved model, or is damaged"):
        sentiquant.load(saved)


def test_a_model_from_a_newer_release_is_refused_by_name(saved):
    edit_manifest(saved, format=99)
    with pytest.raises(sentiquant.InputError, match="mine has format 99, from a newer release"):
        sentiquant.load(saved)


def write_structure(folder, text):
    (folder / "structure.json").write_text(text)
    edit_manifest(folder, sha256={path.name: checksum(path) for path in folder.iterdir()})


@pytest.mark.parametrize(("owner", "field"), [("Predictor", "task"), ("NgramFeatures", "bigrams")])
def test_a_field_from_a_newer_release_asks_for_an_upgrade(saved, owner, field):
    structure = (saved / "structure.json").read_text()
    write_structure(saved, structure.replace(f'"{field}":', f'"novel": 1, "{field}":'))
    with pytest.raises(sentiquant.InputError, match=f"{owner} with `novel`.* Upgrade sentiquant"):
        sentiquant.load(saved)


def test_a_record_from_a_newer_release_asks_for_an_upgrade(tmp_path):
    path = tmp_path / "promotions.json"
    path.write_text('{"format": 2, "models": {"shop": [{"action": "novel"}]}}')
    with pytest.raises(sentiquant.InputError, match=r"newer release\. Upgrade"):
        read_events(path, "shop")


def test_loading_builds_only_sentiquants_own_classes(saved):
    write_structure(saved, '{"class": "Popen", "fields": {}, "fitted": {}}')
    with pytest.raises(sentiquant.InputError, match="holds a Popen, which is unknown"):
        sentiquant.load(saved)


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("svm", set()),
        ("elstm", {"torch"}),
        ("encoder", {"torch", "transformers"}),
        ("embedding", {"torch", "transformers"}),
        ("pretrained", {"torch", "transformers"}),
    ],
)
def test_a_logged_model_requires_what_it_runs_on(name, needed):
    folder = Path(__file__).parent / "v1" / name
    alone = Predictor.load(folder)
    stacked = replace(
        alone, model=replace(alone.model, features=MemberScores(members=[alone.model]))
    )
    for predictor in (alone, stacked):
        pins = model_arguments(folder, predictor)["pip_requirements"]
        assert {pin.split("==")[0] for pin in pins} & {"torch", "transformers"} == needed
        assert "+" not in "".join(pins)

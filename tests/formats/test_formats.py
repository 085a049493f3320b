import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sentiquant
from sentiquant.models.registry import FAMILIES
from sentiquant.storage import checksum
from tests.formats.record import answers

RECORDED = sorted(Path(__file__).parent.glob("v*/*"))


def test_every_family_is_recorded():
    assert set(FAMILIES) <= {folder.name for folder in RECORDED}


@pytest.mark.parametrize("folder", RECORDED, ids=lambda f: f"{f.parent.name}/{f.name}")
def test_a_released_model_gives_the_answers_that_it_gave(folder):
    for name, found in zip(("rows", "shares"), answers(folder), strict=True):
        expected = pd.read_csv(folder / f"{name}.csv")
        pd.testing.assert_frame_equal(
            found[expected.columns], expected, check_dtype=False, atol=1e-5
        )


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


def test_loading_builds_only_sentiquants_own_classes(saved):
    (saved / "structure.json").write_text('{"class": "Popen", "fields": {}, "fitted": {}}')
    edit_manifest(saved, sha256={path.name: checksum(path) for path in saved.iterdir()})
    with pytest.raises(sentiquant.InputError, match="holds a Popen, which is unknown"):
        sentiquant.load(saved)

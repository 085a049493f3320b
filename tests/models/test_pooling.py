"""A sentence encoder's own pooling, against sentence-transformers."""

import json
from importlib import import_module

import pandas as pd
import pytest

from sentiquant import InputError, storage
from sentiquant.models.families import STORED_CLASSES
from sentiquant.text.encoders.frozen import SentenceVectors
from sentiquant.text.encoders.origin import Origin
from tests.encoders import save_encoder

pytestmark = pytest.mark.slow  # as is the peer's import

TEXTS = ["cold tea", "the kettle boils fast and looks good", "good"]
ROWS = pd.DataFrame({"text": TEXTS, "aspect": ""})
ROUNDING = 0.005  # an encoder's weights are cut to 16 bits


@pytest.fixture
def modules():
    return import_module("sentence_transformers.sentence_transformer.modules")


@pytest.fixture
def save(tmp_path, modules):
    """Saves an encoder with these steps, and returns its folder and the peer's vectors."""
    from sentence_transformers import SentenceTransformer

    def save(mode, *more_steps, **options):
        body = modules.Transformer(save_encoder(tmp_path / "body", [*TEXTS, "review"]))
        steps = [body, modules.Pooling(16, pooling_mode=mode), *more_steps]
        peer = SentenceTransformer(modules=steps, device="cpu", **options)
        peer.save(str(tmp_path / "encoder"), create_model_card=False)
        return str(tmp_path / "encoder"), peer.encode(TEXTS, normalize_embeddings=True)

    return save


def vectors(folder):
    return SentenceVectors(encoder=folder).fit_transform(ROWS)


@pytest.mark.parametrize(
    "mode",
    ["mean", "cls", "max", "lasttoken", "weightedmean", ("cls", "mean", "mean_sqrt_len_tokens")],
)
def test_each_mode(save, mode):
    folder, expected = save(mode)
    assert vectors(folder) == pytest.approx(expected, abs=ROUNDING)


def test_dense_layers_and_a_prompt_are_used_and_saved(save, modules, tmp_path):
    steps = modules.Dense(16, 8), modules.Dense(8, 4, False, None), modules.Normalize()
    folder, expected = save("cls", *steps, prompts={"own": "review "}, default_prompt_name="own")
    features = SentenceVectors(encoder=folder)
    features.fit_transform(ROWS)
    storage.save(features, tmp_path / "saved")
    loaded = storage.load(tmp_path / "saved", STORED_CLASSES)
    assert loaded.transform(ROWS) == pytest.approx(expected, abs=ROUNDING)


def test_older_files_flag_their_mode_and_a_change_of_it_is_noticed(save, tmp_path):
    folder, expected = save("cls")
    before = Origin.of(folder).identity()
    flags = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (tmp_path / "encoder" / "1_Pooling" / "config.json").write_text(json.dumps(flags))
    assert vectors(folder) == pytest.approx(expected, abs=ROUNDING)
    assert Origin.of(folder).identity() != before


def test_an_unknown_step_is_refused(save, modules):
    folder, _ = save("mean", modules.LayerNorm(16))
    with pytest.raises(InputError, match=r"can't run \(LayerNorm\)"):
        vectors(folder)

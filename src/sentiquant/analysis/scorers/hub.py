"""A Hugging Face classifier as a scorer. It is loaded only when a text is not in the cache."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from sentiquant.analysis.notes import Kind
from sentiquant.analysis.scorers.base import Description
from sentiquant.analysis.scorers.label_map import LabelMap, describe_map, map_by_names
from sentiquant.analysis.scorers.scores import Scores
from sentiquant.data.guess import guess_scale
from sentiquant.errors import InputError
from sentiquant.runtime.score_cache import ScoreCache
from sentiquant.scales import OrderedScale, Scale
from sentiquant.storage import digest
from sentiquant.text.encoders import hub, transformer
from sentiquant.text.encoders.origin import Origin
from sentiquant.text.encoders.subwords import CHARACTERS_A_TOKEN, Encoded, TextPreparer
from sentiquant.text.encoders.transformer import WEIGHT_BITS, Precision
from sentiquant.text.unread import unread_parts

HUB_PREFIX = "hf:"
OFF_THE_SHELF = (
    "nlptown/bert-base-multilingual-uncased-sentiment@8f6f4e3a8f70be4b65d3a4a8762b6d781cda240d"
)
MOST_TOKENS = 512  # a decoder would take far more, and far longer


@dataclass(frozen=True, eq=False)
class HubScorer:
    description: Description
    origin: Origin
    files: str  # their identity
    label_count: int
    precision: Precision
    allow_pickle: bool

    def __getstate__(self) -> dict[str, Any]:
        """Leave the model out, so that a worker loads it for its own hardware."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def score(self, rows: pd.DataFrame) -> Scores:
        assert self.description.cache
        found = np.zeros((0, 1 + self.label_count))
        if len(rows):
            found = self.description.cache.scores(rows, self._run)
        return Scores(
            labels=np.full(len(rows), np.nan),  # the likeliest, once they are on the user's scale
            probabilities=softmax(found[:, 1:], axis=1),
            unread=found[:, 0].astype(int),
        )

    def _run(self, rows: pd.DataFrame) -> np.ndarray:
        """For each text, the part that is unread, and then its logits."""
        module, (tokenizer, most_tokens) = self._module, self._tokenizer
        most_tokens = min(most_tokens, MOST_TOKENS)
        most_characters = most_tokens * CHARACTERS_A_TOKEN
        texts = [self._preparer.prepare(text[:most_characters]) for text in rows["text"]]
        whole = np.array([len(ids) for ids in tokenizer(texts)["input_ids"]])
        too_long = (whole > most_tokens) | (rows["text"].str.len().to_numpy() > most_characters)
        found = tokenizer(texts, truncation=True, max_length=most_tokens)
        encoded = Encoded.of(found["input_ids"], found.get("token_type_ids", [[]] * len(texts)))
        logits = transformer.run(module, encoded, classifier=True, weight_bits=self._bits)
        return np.column_stack(
            [unread_parts(too_long, self._preparer.mostly_unknown(texts)), logits]
        )

    @cached_property
    def _tokenizer(self) -> hub.LoadedTokenizer:
        return hub.load_own_tokenizer(self._name)

    @cached_property
    def _preparer(self) -> TextPreparer:
        tokenizer = self._tokenizer.tokenizer

        def read_back(texts: list[str]) -> list[str]:
            return tokenizer.batch_decode(tokenizer(texts)["input_ids"], skip_special_tokens=True)

        return TextPreparer(read_back, tokenizer.get_vocab())

    @cached_property
    def _module(self) -> Any:
        if self.origin.identity() != self.files:
            raise InputError(
                f"The files in {self.origin.location} have changed, or differ on a worker. Load "
                "the model again, with the same files on every machine."
            )
        module = hub.load_model(self._name, classifier=True, allow_pickle=self.allow_pickle).module
        from sentiquant.text.encoders.layers import accelerate

        return accelerate(module, classifier=True, weight_bits=self._bits)

    @property
    def _bits(self) -> int | None:
        return WEIGHT_BITS if self.precision == "int8" else None

    @property
    def _name(self) -> str:
        return self.origin.pinned or self.origin.location


def open_hub_scorer(
    name: str, scale: Scale | None, *, precision: Precision, allow_pickle: bool, cache: bool
) -> HubScorer:
    """Read the model's settings. No weights are fetched yet."""
    origin = Origin.of(name)
    names, files = _label_names(origin), origin.identity()
    own = _own_scale(names, scale)
    if not (scale := scale or own):
        raise InputError(_unknown_order(names))
    if own:
        label_map = LabelMap(scale, map_by_names(own, scale)[_ranks(names, own).astype(int)])
    else:
        label_map = LabelMap(scale, None, problem=_unknown_order(names))
    description = Description(
        name=origin.pinned or Path(origin.location).name,  # no path, as a report may be passed on
        scale=scale,
        gives_probabilities=scale.ordered,
        label_map=label_map,
        cache=ScoreCache.of(digest(files, precision, allow_pickle), cache),
        notes=Kind.SCORER.notes(describe_map(own, scale)) if own else [],
    )
    return HubScorer(description, origin, files, len(names), precision, allow_pickle)


def _unknown_order(names: list[str]) -> str:
    return (
        f"The names of this model's labels don't tell their order: {', '.join(names)}. Look them "
        "up on its page, and list these very names with --scale, from the most negative to the "
        "most positive. Or give your own --scale with an --audit, which learns what they mean."
    )


def _label_names(origin: Origin) -> list[str]:
    config = origin.config()
    by_output = config.get("id2label") or {str(n): f"LABEL_{n}" for n in range(2)}
    architectures = config.get("architectures") or ["ForSequenceClassification"]
    if not any("ForSequenceClassification" in each for each in architectures):
        raise InputError(
            f"{origin.name!r} is a {architectures[0]}, not a trained classifier. Name a sentiment "
            "classifier, or use --model off-the-shelf."
        )
    if len(by_output) < 2 or config.get("problem_type") not in (
        None,
        "single_label_classification",
    ):
        raise InputError(
            f"{origin.name!r} doesn't choose one label of several for a text. Name a classifier "
            "that does, or put this one's scores in a column and use --predicted."
        )
    return [str(by_output[output]) for output in sorted(by_output, key=int)]


def _own_scale(names: list[str], asked: Scale | None) -> OrderedScale | None:
    """The model's labels in order, if their names or the user tell it."""
    listed = None
    if asked and asked.ordered and not np.isnan(_ranks(names, asked)).any():
        listed = asked
    if listed and len(listed) == len(names):
        return listed
    only_numbered = names == [str(output) for output in range(len(names))]
    with suppress(InputError):
        guess = guess_scale(_spaced(names), "the model", all_listed=True)
        if guess.ordered and not guess.doubt_of_direction and not only_numbered:
            return guess
    return listed


def _ranks(names: list[str], scale: OrderedScale) -> np.ndarray:
    as_written = scale.read(pd.Series(names, dtype="str"))
    return as_written.fillna(scale.read(_spaced(names))).to_numpy(float)


def _spaced(names: list[str]) -> pd.Series:
    """The names with spaces in place of underscores, as in `very_negative`."""
    return pd.Series(names, dtype="str").str.replace("_", " ")

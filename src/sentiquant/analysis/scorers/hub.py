"""A Hugging Face classifier, as it is. It is loaded only when a text is not in the cache."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import softmax

from sentiquant.analysis.scorers.folded import FoldedScorer, OwnAnswers, unknown_order
from sentiquant.analysis.scorers.label_map import describe_fold, fold_by_names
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
_COLUMNS = {"text": "text", "label": "label"}


@dataclass(frozen=True, eq=False)
class Classifier:
    """See `folded.Rater`."""

    origin: Origin
    files: str  # their identity
    names: list[str]  # in the order of its outputs
    precision: Precision
    allow_pickle: bool
    cache: ScoreCache

    gives_probabilities: ClassVar[bool] = True
    answer_column: ClassVar[None] = None

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads its own, for its own hardware."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def description(self) -> str:
        """A folder goes by its last name, as a report may be passed on."""
        return self.origin.pinned or Path(self.origin.location).name

    def answer(self, rows: pd.DataFrame) -> OwnAnswers:
        probabilities = softmax(self._scores(rows)[:, 1:], axis=1)
        return OwnAnswers(probabilities, stated=probabilities)

    def unread(self, rows: pd.DataFrame) -> np.ndarray:
        return self._scores(rows)[:, 0].astype(int)

    def _scores(self, rows: pd.DataFrame) -> np.ndarray:
        """What is unread of each text, and then its logits. Both are asked of one chunk in turn."""
        if rows.empty:
            return np.zeros((0, 1 + len(self.names)))
        for texts, scores in self._last:
            if texts.equals(rows["text"]):
                return scores
        scores = self.cache.scores(rows, self._run)
        self._last[:] = [(rows["text"], scores)]
        return scores

    def _run(self, rows: pd.DataFrame) -> np.ndarray:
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
    def _last(self) -> list[tuple[pd.Series, np.ndarray]]:
        """The latest chunk's texts and scores, if there was one."""
        return []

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


def open_classifier(
    name: str, scale: Scale | None, *, precision: Precision, allow_pickle: bool, cache: bool
) -> tuple[FoldedScorer, list[str]]:
    """The scorer, and notes on how its labels are counted. It fetches no weights yet."""
    origin = Origin.of(name)
    names, files = _label_names(origin), origin.identity()
    identity = digest(files, precision, allow_pickle)
    rater = Classifier(
        origin, files, names, precision, allow_pickle, ScoreCache.of(identity, cache)
    )
    own = _own_scale(names, scale)
    if not own:
        if not scale:
            raise InputError(unknown_order(names))
        return FoldedScorer(rater, scale, None, _COLUMNS, doubt=unknown_order(names)), []
    scale = scale or own
    fold = fold_by_names(own, scale)[_ranks(names, own).astype(int)]
    return FoldedScorer(rater, scale, fold, _COLUMNS), [*filter(None, [describe_fold(own, scale)])]


def _label_names(origin: Origin) -> list[str]:
    config = origin.config()
    by_output = config.get("id2label") or {str(n): f"LABEL_{n}" for n in range(2)}
    architectures = config.get("architectures") or ["ForSequenceClassification"]
    if not any("ForSequenceClassification" in each for each in architectures):
        raise InputError(
            f"{origin.name!r} is no trained classifier, but a {architectures[0]}. Name a sentiment "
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
    """As in `very_negative` or `1_star`."""
    return pd.Series(names, dtype="str").str.replace("_", " ")

"""Three ways to get word vectors: train them, read a file, or take an encoder's embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.utils import SaveLoad
from sklearn.decomposition import PCA

from sentiquant.errors import InputError
from sentiquant.text import tokens
from sentiquant.text.encoders import hub
from sentiquant.text.vectors import WordVectors

MIN_COVERAGE = 0.2
_SPREAD = 0.6


@dataclass
class _Sentences:
    """Tokenised sentences, read again from the files for each pass that gensim makes."""

    texts: Sequence[str]
    files: Sequence[Path]

    def __iter__(self) -> Iterator[list[str]]:
        yield from (tokens.tokenise(tokens.normalise(text)) for text in self.texts)
        for path in self.files:
            try:
                with path.open(encoding="utf-8-sig") as lines:
                    yield from (tokens.tokenise(tokens.normalise(line)) for line in lines)
            except UnicodeDecodeError as error:
                raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def train_word2vec(
    texts: Sequence[str],
    corpus: Sequence[Path],
    *,
    size: int,
    epochs: int,
    min_count: int,
    seed: int,
) -> WordVectors:
    # One worker: with more, the result depends on thread timing.
    model = Word2Vec(vector_size=size, min_count=min_count, sg=1, seed=seed, workers=1)
    sentences = _Sentences(texts, corpus)
    model.build_vocab(sentences)
    if len(model.wv) < 2:
        raise InputError(f"Too few words occur {min_count} times. Lower min_count or add a corpus.")
    model.train(sentences, total_examples=model.corpus_count, epochs=epochs)
    return _standardised(model.wv.index_to_key, model.wv.vectors)


def read_vectors(path: Path, file_format: str, limit: int | None) -> WordVectors:
    """Read word2vec (text or binary), GloVe or gensim vectors. The last is a pickle."""
    try:
        if file_format == "gensim":
            loaded = SaveLoad.load(str(path))
            keyed = getattr(loaded, "wv", loaded)
        else:
            keyed = KeyedVectors.load_word2vec_format(
                str(path),
                binary=file_format == "word2vec-binary",
                no_header=file_format == "glove",
                limit=limit,
            )
        words, matrix = _words_and_rows(keyed)
        if not np.isfinite(matrix).all() or matrix.shape[1] < 2 or not np.ptp(matrix, axis=0).any():
            raise ValueError("its vectors are all alike, or hold values that are not numbers")
    except Exception as error:  # gensim lets whatever its parsers raise come through
        raise InputError(
            f"{path} can't be read as {file_format} vectors: {str(error)[:200]}. "
            "Check the `format` setting, or get the file again."
        ) from error
    return _standardised(words[:limit], matrix[:limit])


def derive_from_encoder(name: str, size: int, *, allow_pickle: bool = False) -> WordVectors:
    """An encoder's input embeddings, reduced to `size` dimensions, with its subword tokeniser."""
    tokenizer = hub.load_tokenizer(name).tokenizer
    encoder = hub.load_model(name, allow_pickle=allow_pickle).module
    count = tokenizer.get_vocab_size()
    matrix = encoder.get_input_embeddings().weight.detach().float().numpy()[:count]
    if size < min(matrix.shape):
        matrix = PCA(size, svd_solver="covariance_eigh").fit_transform(matrix)

    spelt = [text.strip() for text in tokenizer.decode_batch([[piece] for piece in range(count)])]
    alone = tokenizer.encode_batch([f" {word}" for word in spelt], add_special_tokens=False)
    words = [
        word if encoded.ids == [piece] and word == word.lower() else ""
        for piece, (word, encoded) in enumerate(zip(spelt, alone, strict=True))
    ]
    matrix = _standardise(matrix)
    matrix[list(tokenizer.get_added_tokens_decoder())] = 0  # [UNK] and its kind stand for no word
    return WordVectors(words, matrix, tokenizer.to_str())


def coverage(vectors: WordVectors, texts: Sequence[str]) -> dict[str, float]:
    """The share of the texts' words that have a vector, counted with and without repeats."""
    every = tokens.split_texts(texts).tokens
    words = every.renamed(token if token.isalpha() else "" for token in every.names)
    ids, known = words.ids, np.count_nonzero(vectors.lookup(words.names), axis=1) > 0
    return {
        "token_coverage": float(known[ids].sum() / max(len(ids), 1)),
        "vocabulary_coverage": float(known[np.unique(ids)].sum() / max(len(np.unique(ids)), 1)),
    }


def _words_and_rows(keyed: object) -> tuple[list[str], np.ndarray]:
    """The words and their vectors. Files from older versions of gensim use other names."""
    found = vars(keyed)
    words = found.get("index_to_key") or found["index2word"]
    matrix = found["vectors"] if "vectors" in found else found["syn0"]
    present = [row for row, word in enumerate(words) if word is not None]
    return [words[row] for row in present], matrix[present]


def _standardised(words: Sequence[str], matrix: np.ndarray) -> WordVectors:
    """Vectors for lower-case words. Of `Apple` and `apple`, the more frequent is kept."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word.lower(), row)
    return WordVectors(list(rows), _standardise(matrix[list(rows.values())]))


def _standardise(matrix: np.ndarray) -> np.ndarray:
    """Give every source the same centre and spread, so that one learning rate suits all."""
    centred = matrix - matrix.mean(axis=0)
    return (centred * (_SPREAD / centred.std())).astype(np.float16)

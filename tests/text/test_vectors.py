import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

from sentiquant import InputError
from sentiquant.text import vector_sources as sources
from sentiquant.text.vectors import VectorSequences, WordVectors
from tests import workspaces

WORDS = ["Excellent", "superb", "poor", "dire", "excellent"]
MATRIX = np.array([[4, 1, 0], [3, 1, 0], [-4, 0, 1], [-3, 0, 1], [0, 9, 9]], dtype=np.float32)


def write_vectors(path, file_format):
    keyed = KeyedVectors(3)
    keyed.add_vectors(WORDS, MATRIX)
    if file_format == "gensim":
        keyed.save(str(path))
    else:
        binary, header = file_format == "word2vec-binary", file_format != "glove"
        keyed.save_word2vec_format(str(path), binary=binary, write_header=header)
    return path


FORMATS = pytest.mark.parametrize("file_format", ["word2vec", "word2vec-binary", "glove", "gensim"])


@FORMATS
def test_each_format_is_read(tmp_path, file_format):
    vectors = sources.read_vectors(write_vectors(tmp_path / "v", file_format), file_format, None)
    assert vectors.words == ["excellent", "superb", "poor", "dire"]
    assert (vectors.nearest("excellent", 1), vectors.nearest("poor", 1)) == (["superb"], ["dire"])
    assert not vectors.lookup(["unknown"]).any()


@FORMATS
def test_a_file_that_was_cut_short_is_refused(tmp_path, file_format):
    path = write_vectors(tmp_path / "v", file_format)
    path.write_bytes(path.read_bytes()[:-7])
    with pytest.raises(InputError, match=f"can't be read as {file_format} vectors"):
        sources.read_vectors(path, file_format, None)


@pytest.mark.parametrize(
    "text", ["a 1 nan\nb 1 2\n", "a 0 0\nb 0 0\n", "", "<html>Not found</html>"]
)
def test_useless_vectors_are_refused(tmp_path, text):
    (tmp_path / "v").write_text(text)
    with pytest.raises(InputError, match="can't be read"):
        sources.read_vectors(tmp_path / "v", "glove", None)


def test_vectors_of_another_language_stop_the_pipeline(tmp_path):
    root = workspaces.make(tmp_path / "shop")
    (root / "data" / "de.txt").write_text("gut 1 0\nschlecht 0 1\n")
    with workspaces.editing(root) as params:
        spec = {"source": "file", "path": "data/de.txt", "format": "glove"}
        params["tasks"]["shop"]["vectors"] = {"german": spec}
    with pytest.raises(InputError, match=r"vectors\.german: these vectors cover only 0%"):
        workspaces.run_stages(root, last="vectors")


def test_word2vec_learns_from_the_named_corpus_and_repeats_itself(tmp_path):
    (tmp_path / "news.txt").write_text("Shares RALLY again\n" * 5)
    settings = {"size": 8, "epochs": 2, "min_count": 2, "seed": 1}
    first, second = (
        sources.train_word2vec(["profit up", "profit rare"], [tmp_path / "news.txt"], **settings)
        for _ in range(2)
    )
    assert sorted(first.words) == ["again", "profit", "rally", "shares"]
    assert np.array_equal(first.matrix, second.matrix)
    assert sources.coverage(first, ["profit profit up, 3"]) == pytest.approx(
        {"token_coverage": 2 / 3, "vocabulary_coverage": 1 / 2}
    )


def test_an_encoders_unknown_word_is_the_mean_of_its_pieces(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "profit", "##able", "loss"]
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(tmp_path)
    size = {"hidden_size": 6, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(pieces), **size)).save_pretrained(tmp_path)
    vectors = sources.derive_from_encoder(str(tmp_path), size=4)
    assert [word for word in vectors.words if word] == ["profit", "loss"]
    expected = vectors.matrix[[5, 6]].astype(np.float32).mean(axis=0)
    np.testing.assert_allclose(vectors.lookup(["profitable"])[0], expected)
    assert not vectors.lookup(["未知"]).any()


def test_marking_tells_two_companies_in_one_headline_apart():
    vectors = WordVectors(["acme", "beats", "zed"], MATRIX[:3])
    rows = pd.DataFrame({"text": ["Acme beats Zed"] * 2, "aspect": ["Acme", "Zed"]})
    blind, marked = (
        VectorSequences(vectors=vectors, mark_aspect=on).transform(rows) for on in (False, True)
    )
    np.testing.assert_array_equal(blind.table[blind.ids], [MATRIX[:3]] * 2)
    first, second = marked.table[marked.ids]
    np.testing.assert_array_equal(
        [first[0], first[2], second[0]], [second[2], MATRIX[2], MATRIX[0]]
    )

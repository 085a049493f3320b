"""Tiny models with random weights, which stand in for pretrained ones."""

import json
import re

import sentencepiece
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    BertConfig,
    BertForSequenceClassification,
    BertModel,
    BertTokenizer,
)

WORDS = ("negative", "neutral", "positive")


def save_encoder(folder, texts, *, width=16, labels=None):
    """With `labels`, a classifier. Its vocabulary is the words of `texts`."""
    words = sorted({word for text in texts for word in re.findall(r"\w+", text.lower())})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=width,
        intermediate_size=width,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=34,
        initializer_range=0.2,
        num_labels=labels or 2,
    )
    torch.manual_seed(0)
    (BertForSequenceClassification if labels else BertModel)(config).save_pretrained(folder)
    return str(folder)


def save_classifier(folder, texts, *, kind="bert", labels=WORDS, **settings):
    """With the files of its tokeniser that such a model has on the Hub."""
    folder.mkdir(exist_ok=True)
    model_type, save_tokenizer, own_settings = _KINDS[kind]
    save_tokenizer(folder, list(texts))
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        model_type,
        vocab_size=500,
        initializer_range=0.2,
        id2label=dict(enumerate(labels)),
        **sizes | own_settings | settings,
    )
    torch.manual_seed(0)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    return str(folder)


def _byte_pairs(folder, texts):
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, 400, show_progress=False, special_tokens=["<|endoftext|>"])
    tokenizer.save_model(str(folder))


def _sentence_pieces(name, special):
    def save(folder, texts):
        with (folder / name).open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(texts),
                model_writer=file,
                vocab_size=100,
                hard_vocab_limit=False,
                control_symbols=special,
                minloglevel=2,
            )

    return save


def _bertweet(folder, texts):
    letters = sorted(set("".join(texts)) - {" "})
    (folder / "vocab.txt").write_text("".join(f"{c} 1\n{c}@@ 1\n" for c in letters))
    (folder / "bpe.codes").write_text("")
    named = {"tokenizer_class": "BertweetTokenizer"}
    (folder / "tokenizer_config.json").write_text(json.dumps(named))


_SMALL = {"intermediate_size": 16}
_KINDS = {
    "bert": ("bert", save_encoder, _SMALL),
    "gpt2": ("gpt2", _byte_pairs, {}),
    "gpt2-padded": ("gpt2", _byte_pairs, {"pad_token_id": 499}),
    "qwen2": ("qwen2", _byte_pairs, _SMALL | {"num_key_value_heads": 2, "pad_token_id": 499}),
    "xlnet": (
        "xlnet",
        _sentence_pieces("spiece.model", ["<cls>", "<sep>", "<pad>", "<mask>"]),
        {"d_model": 16, "n_head": 2, "d_head": 8, "d_inner": 16},
    ),
    "deberta-v2": (
        "deberta-v2",
        _sentence_pieces("spm.model", ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]),
        _SMALL | {"pooler_hidden_size": 16, "relative_attention": True},
    ),
    "bertweet": ("roberta", _bertweet, _SMALL),
}

"""A tiny BERT with random weights, which stands in for a pretrained one."""

import re

import torch
from transformers import BertConfig, BertForSequenceClassification, BertModel, BertTokenizer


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

"""Pretrained transformers: loading, tokenising and running them."""

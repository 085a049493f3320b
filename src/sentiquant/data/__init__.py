"""Labelled rows: their sources, scales, ids and folds."""

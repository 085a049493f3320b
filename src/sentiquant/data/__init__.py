"""Labelled rows: their sources, ids and folds."""

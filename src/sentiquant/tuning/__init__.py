"""Hyper-parameter search. The only package that imports Optuna."""

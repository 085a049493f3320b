"""Turning a task's fitted models into predictors, and ranking them on held-out scores."""

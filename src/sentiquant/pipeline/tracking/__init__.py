"""Runs and registered versions, in MLflow."""

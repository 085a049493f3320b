"""Copied into each logged model, so that MLflow loads it from code and not from a pickle."""

from mlflow.models import set_model

from sentiquant.tracking.pyfunc import SentimentModel

set_model(SentimentModel())

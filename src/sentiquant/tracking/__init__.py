"""The MLflow model. Logged models import it from here, so it can't move."""

"""From labels to a promoted model: DVC stages, tuning, selection, MLflow and promotion."""

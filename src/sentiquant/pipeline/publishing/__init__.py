"""The end of `dvc repro`: runs, versions and aliases in MLflow, and the summary."""

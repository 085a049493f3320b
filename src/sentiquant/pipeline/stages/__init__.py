"""The stages of `dvc.yaml`. Each module has a `run(workspace, key)`."""

"""A folder with `params.yaml` and `dvc.yaml`: its paths, its settings and its git repository."""

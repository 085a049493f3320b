"""The tables and findings that are made of a run's totals."""

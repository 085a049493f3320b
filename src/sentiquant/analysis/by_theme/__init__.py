"""A run's themes: where they come from, each row's answers on them, and their totals."""

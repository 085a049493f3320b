"""What gives rows their labels: a trained model, a Hub classifier or a column."""

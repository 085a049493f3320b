"""A predictor applied to a user's table, a chunk at a time."""

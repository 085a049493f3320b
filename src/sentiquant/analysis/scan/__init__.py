"""The two passes over a table: one to prepare, and one to score and add up its rows."""

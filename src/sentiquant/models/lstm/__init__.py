"""The LSTMs of Moore and Rayson (2017)."""

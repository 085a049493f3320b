"""Shares in situations with a known truth, through the commands and the Python API alone."""

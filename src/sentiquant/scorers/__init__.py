"""Scorers that need no training: a classifier from the Hub, and a column of a user's file."""

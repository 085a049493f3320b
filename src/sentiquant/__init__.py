"""Sentiment toward a topic, and shares of opinion by group."""

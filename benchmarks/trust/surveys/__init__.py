"""Whether intervals hold for a population, and whether changes and gaps are real."""

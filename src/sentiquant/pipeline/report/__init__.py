"""The report on a task's experiments."""

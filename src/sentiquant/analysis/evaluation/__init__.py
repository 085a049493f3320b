"""`evaluate`: scorers on the same labelled rows, and which of them to believe."""

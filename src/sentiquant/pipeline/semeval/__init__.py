"""What is particular to SemEval: its files, its scorer, and a synthetic sample of both."""

"""Whether a report's opening is true, on files with known stories."""

"""Labels for a random sample of a file: drawing the sheet, reading it, and using it."""

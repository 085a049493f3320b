"""Making a workspace from a user's file, and adding rows to it."""

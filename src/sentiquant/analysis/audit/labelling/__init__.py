"""The page on which a person labels a sheet."""

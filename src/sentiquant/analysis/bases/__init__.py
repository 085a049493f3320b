"""What shares and their intervals rest on. The package `audit` has one more basis."""

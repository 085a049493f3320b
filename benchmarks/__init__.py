"""Every published figure comes from one of these scripts. The Makefile runs them."""

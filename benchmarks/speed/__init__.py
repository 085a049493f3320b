"""Each line of `make speed`, beside its peer."""

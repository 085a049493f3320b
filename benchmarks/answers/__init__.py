"""Whether `compare` and `themes` give the right answers on real tweets."""

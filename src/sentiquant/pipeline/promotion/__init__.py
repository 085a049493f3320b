"""Which version is champion: the record of that, and the evidence for changing it."""

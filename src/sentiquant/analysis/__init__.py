"""From a file to answers. `request` has the options, and `run` puts a run together."""

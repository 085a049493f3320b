"""From a group's model outputs to its shares. Everything here takes arrays, from any model."""

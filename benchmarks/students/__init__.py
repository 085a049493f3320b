"""Students of `off-the-shelf`, beside their teacher."""

"""A scorer applied to a user's table, a chunk at a time, and what is made of its answers."""

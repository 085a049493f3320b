class InputError(ValueError):
    """A mistake that the user can put right. The message says where, what and how to fix it."""

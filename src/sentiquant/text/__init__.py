"""From raw text to what models read: tokens, n-gram features and word vectors."""

"""A student's data: a sample of texts, a teacher's answers, and people's labels beside them."""

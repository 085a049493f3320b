"""Any LLM behind an OpenAI-compatible server, as a scorer."""

"""Models, through a child process that holds LiteLLM."""

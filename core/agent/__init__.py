"""The loop over a model, its tools and a budget."""

"""A tour on a scratch project. The model's words are scripted, and everything else is real."""

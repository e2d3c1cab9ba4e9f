"""A conversation as a log of events, and what follows from them."""

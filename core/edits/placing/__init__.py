"""Finding where in one file an edit belongs."""

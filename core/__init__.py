"""The library: files, edits, review, models and the agent. It draws and prints nothing."""

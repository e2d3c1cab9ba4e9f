"""One reader for each way in which models write edits."""

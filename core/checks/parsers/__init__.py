"""What the tools print, read into reports."""

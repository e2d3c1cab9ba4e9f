"""The Review pane."""

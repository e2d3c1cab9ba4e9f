"""The Files pane: what the project holds, and which of it the model is sent."""

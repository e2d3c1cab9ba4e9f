"""Questions that the workbench asks in a box of its own."""

"""A view is the working tree, under what commands have left behind, under the staged files."""

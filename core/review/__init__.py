"""Proposed changes, the person's decisions on them, and the way to the working tree and back."""

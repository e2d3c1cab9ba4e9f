"""Proving a choice of hunks: finding the checks, running them and reading their failures."""

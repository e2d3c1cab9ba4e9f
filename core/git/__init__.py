"""Everything that asks the git executable."""

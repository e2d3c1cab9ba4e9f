"""From a requirement to a tested pull request."""

"""Commands in containers, on this machine's engine or on others."""

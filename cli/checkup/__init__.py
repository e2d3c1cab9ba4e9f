"""What `agent-tui doctor` looks at."""

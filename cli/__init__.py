"""The `agent-tui` command: parses arguments, wires the parts together and prints for headless use."""

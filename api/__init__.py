"""The public Python API. Every other module of agent_tui is internal."""

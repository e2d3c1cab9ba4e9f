"""The language packs that come with agent-tui."""

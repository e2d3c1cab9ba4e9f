"""What agent-tui keeps on disk: sessions, file contents and the write journal."""

"""The HTTP job service and the MCP server."""

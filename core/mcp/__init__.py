"""Tools from Model Context Protocol servers. Nothing here imports the SDK until a server is needed."""

"""The runners: each gives a command a view of the project, limits and, but for the host, isolation."""

"""Wiring the MCP server, the hooks and the preferences block into agents' own files."""

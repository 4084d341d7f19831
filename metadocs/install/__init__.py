"""Wiring the MCP server, the hooks and the preferences block into agents' own files."""

from metadocs.install.report import Wiring, wiring_report

__all__ = ["Wiring", "wiring_report"]

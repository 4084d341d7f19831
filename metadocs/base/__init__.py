"""Plumbing that knows nothing of entries: errors, files, text, processes, SQLite and git."""

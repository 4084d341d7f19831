"""The log, and the one handler that words an error for whoever meets it."""

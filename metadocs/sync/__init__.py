"""Keeping one repo in step with its remote."""

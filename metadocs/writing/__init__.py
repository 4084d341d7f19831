"""Changing the repos: the one writer, its gate, and the review queue."""

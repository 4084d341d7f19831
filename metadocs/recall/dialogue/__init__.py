"""Searching what was said in sessions, with no model."""

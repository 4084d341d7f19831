"""Importing the markdown that people and agents wrote, and following it as it changes."""

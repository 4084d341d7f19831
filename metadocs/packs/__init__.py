"""Packs: one project's entries in one file, for people who share no remote."""

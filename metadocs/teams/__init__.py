"""Sharing projects with other people, and syncing all of the repos."""

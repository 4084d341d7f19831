"""One archive of all that cannot be rebuilt, and the way back from it."""

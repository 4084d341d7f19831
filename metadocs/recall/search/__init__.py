"""Finding and ranking the entries that answer a query."""

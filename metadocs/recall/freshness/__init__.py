"""Whether an entry still agrees with its project's code."""

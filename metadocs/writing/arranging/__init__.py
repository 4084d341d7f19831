"""The person's ways to arrange the memory: moving and merging entries, and whole projects."""

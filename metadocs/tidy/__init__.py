"""Checking entries against the code and each other. Code picks the suspects, and a model judges."""

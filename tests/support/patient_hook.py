"""`metadocs hook` as a program with time to spare, for tests that a busy machine must not fail."""

from metadocs import hooks
from metadocs.__main__ import main
from metadocs.projects import sightings
from metadocs.recall import branch

if __name__ == "__main__":
    hooks.LIMIT_SECONDS = hooks.TOOL_SECONDS = 60
    branch._GIT_SECONDS = sightings._GIT_SECONDS = 60
    main()

"""Refusing a document that is over a limit, unless an earlier release had already taken it in."""

from pathlib import Path

from metadocs.entries.document_limits import excess_in

# What the first release allowed a document, and what any file may be in a sync.
MAX_FILE_BYTES = 64 * 2**20


def why_too_large(root: Path, path: str, content: bytes, tip: str = "HEAD") -> str:
    """Empty if it can be opened. `tip` is the commit whose history counts."""
    excess = excess_in(content)
    if not excess or len(content) > MAX_FILE_BYTES:
        return excess
    # Most readers never need git, and should not wait for it to load.
    from metadocs.store.git_repo import GitRepo
    from metadocs.store.history import History

    return "" if History(GitRepo(root)).has_taken_in_as_large(path, content, tip) else excess

"""What is done to text before it is stored."""

from metadocs.base.text import visible
from metadocs.index.privacy import without_private
from metadocs.scanner import Scanner


def cleaned(text: str, scanner: Scanner) -> str:
    # Most text has nothing to hide, and that is much quicker to check than to mend.
    if not text.replace("\n", "").isprintable():
        text = visible(text)
    return scanner.redact(without_private(text))

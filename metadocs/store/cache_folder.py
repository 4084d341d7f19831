"""Files of what is slow to work out about a document, kept from one process to the next.

They hold only hashes, offsets and verdicts, each under a hash of the text that it is about. So
none can be out of date, and a file that is missing, damaged or of other code costs only time.
"""

import zlib
from contextlib import suppress
from pathlib import Path

from metadocs import __version__
from metadocs.base import own_code
from metadocs.base.files import write_atomically
from metadocs.base.git import WorkTree
from metadocs.base.text import digest
from metadocs.entries.document import Document

# Raise this when `Entry.hashes` changes.
FORMAT = 2
# A smaller document is quicker to check again than to store.
_FEWEST_CHARS = 5_000


class CacheFolder:
    """Inside `.git`, where nothing that is fetched can be written."""

    def __init__(self, root: Path) -> None:
        tree = WorkTree.at(str(root))
        self._folder = Path(tree.git_dir, "metadocs/cache") if tree else None

    def read(self, path: str, kind: str) -> bytes:
        if file := self._file(path, kind):
            with suppress(OSError):
                header, _, content = file.read_bytes().partition(b"\n")
                if header == _header(content):
                    return content
        return b""

    def write(self, document: Document, kind: str, content: bytes) -> None:
        if not (file := self._file(document.path, kind)):
            return
        with suppress(OSError):
            if sum(len(entry.raw) for entry in document.sections) < _FEWEST_CHARS:
                file.unlink(missing_ok=True)
            else:
                write_atomically(file, b"\n".join([_header(content), content]))

    def _file(self, path: str, kind: str) -> Path | None:
        return self._folder and self._folder / f"{digest(path)[:16]}.{kind}"


def _header(content: bytes) -> bytes:
    return f"{FORMAT} {__version__} {own_code.CHECKS} {zlib.crc32(content):08x}".encode()

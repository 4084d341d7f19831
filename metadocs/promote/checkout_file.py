"""A file of the checkout that people also edit: every byte that is not ours stays."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.install.part import Unusable
from metadocs.install.their_file import TheirFile

_MOST_BYTES = 4 << 20


@dataclass(frozen=True)
class CheckoutFile:
    top: Path
    file: TheirFile

    @classmethod
    def read(cls, top: Path, name: str) -> "CheckoutFile":
        real = inside(top, name)
        with _explained(name):
            if any(os.path.lexists(one) and not os.path.isdir(one) for one in real.parents):
                raise Unusable("one of its folders is a file")
            if real.is_file() and real.stat().st_size > _MOST_BYTES:
                raise Unusable(f"it is over {_MOST_BYTES >> 20} MB")
            return cls(top, TheirFile.read(real))

    @property
    def name(self) -> str:
        return self.file.path.relative_to(self.top).as_posix()

    @property
    def exists(self) -> bool:
        return self.file.content is not None

    @property
    def text(self) -> str:
        """Bytes that are no UTF-8 are kept as surrogates, and a byte order mark as a character."""
        return (self.file.content or b"").decode(errors="surrogateescape")

    def is_same(self, other: "CheckoutFile") -> bool:
        if self.exists and other.exists:
            return self.file.path.samefile(other.file.path)
        return self.file.path == other.file.path

    def with_text(self, ours: str, before: str = "", after: str = "") -> "PromotedFile":
        """`ours` takes on the file's line ends. `before` and `after` are parts of `text`."""
        is_utf8 = not re.search("[\udc80-\udcff]", self.text)
        # ASCII means the same in any of the older encodings, so none need be guessed.
        if "\0" in self.text or not (is_utf8 or ours.isascii()):
            raise Failure(
                "not_utf8",
                f"{self.name} is not in UTF-8, so agents could not read the new text in it.",
                "Save it as UTF-8, then promote again.",
            )
        line_end = re.search(r"\r\n|\n|\r", self.text)
        whole = before + ours.replace("\n", line_end[0] if line_end else "\n") + after
        change = PromotedFile(self, whole.encode(errors="surrogateescape"))
        if change.is_needed:
            with _explained(self.name):
                self.file.require_writable()
        return change

    def unchanged(self) -> "PromotedFile":
        return PromotedFile(self, self.file.content or b"")

    def edited_by_hand(self, remedy: str) -> Failure:
        return Failure(
            "promoted_text_changed",
            f"Someone has changed the promoted text in {self.name}, so nothing was written.",
            f"Keep it as it is, or {remedy} and promote again.",
        )


@dataclass(frozen=True)
class PromotedFile:
    target: CheckoutFile
    content: bytes

    @property
    def is_needed(self) -> bool:
        return self.content != self.target.file.content

    def write(self) -> None:
        """What is new is as open to others as the checkout is, and not private like our state."""
        path, mode = self.target.file.path, self.target.top.stat().st_mode & 0o777
        for folder in reversed(path.parents):
            if not folder.exists():
                folder.mkdir()
                folder.chmod(mode)
        with _explained(self.target.name):
            self.target.file.replace(self.content)
        if not self.target.exists:
            path.chmod(mode & 0o666)


def inside(top: Path, name: str) -> Path:
    """Where a path really is. A repository can bring a link to any file of the person's."""
    real = Path(os.path.realpath(top / name))
    if not real.is_relative_to(top) or ".git" in map(str.lower, real.relative_to(top).parts):
        raise Failure(
            "link_leaves_checkout",
            f"{name} leads through a link to {real}, which is not among the checkout's files.",
            "Replace the link with a file or folder in the checkout, then promote again.",
        )
    return real


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Unusable as cause:
        raise Failure(
            "file_unusable", f"Cannot write {name}: {cause}.", "Mend that, then promote again."
        ) from None

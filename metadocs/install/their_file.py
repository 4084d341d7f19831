"""Reading and replacing a file that belongs to the person, as their editor would."""

import codecs
import errno
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.files import read_if_present, write_atomically
from metadocs.install.part import Unusable


@dataclass(frozen=True)
class TheirFile:
    # With links resolved: a file kept with someone's dotfiles is changed where it is.
    path: Path
    # None if there is no such file.
    content: bytes | None

    @classmethod
    def read(cls, path: Path) -> "TheirFile":
        real = Path(os.path.realpath(path))
        if os.path.lexists(path) and not os.path.isfile(real):
            raise Unusable("it is not a plain file, or a link to one")
        return cls(real, read_if_present(real))

    @property
    def text(self) -> str:
        content = self.content or b""
        if b"\0" in content:
            raise Unusable("it is not UTF-8 text")
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise Unusable(f"line {line} is not UTF-8 text") from None

    def encoded(self, text: str) -> bytes:
        has_mark = (self.content or b"").startswith(codecs.BOM_UTF8)
        return text.encode("utf-8-sig" if has_mark else "utf-8")

    def require_writable(self) -> None:
        # A rename would replace a read-only file, and root may write to any.
        if self.content is not None and not (
            self.path.stat().st_mode & stat.S_IWUSR and os.access(self.path, os.W_OK)
        ):
            raise Unusable("it is read-only")

    def replace(self, content: bytes | None) -> None:
        if read_if_present(self.path) != self.content:
            raise Unusable("another program changed it just now")
        if content is None:
            self.path.unlink()
        elif self.content is not None and self._must_keep_its_inode():
            self._overwrite(content)
        else:
            try:
                write_atomically(self.path, content)
            except OSError as error:
                # A file that is mounted into a container cannot be renamed over.
                if error.errno != errno.EBUSY:
                    raise
                self._overwrite(content)

    def _must_keep_its_inode(self) -> bool:
        info = self.path.stat()
        return info.st_nlink > 1 or info.st_uid != os.geteuid()

    def _overwrite(self, content: bytes) -> None:
        with self.path.open("r+b") as file:
            file.write(content)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())

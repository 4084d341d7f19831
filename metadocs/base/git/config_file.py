"""A git config file that is read and written as data: its includes are not followed."""

from collections.abc import Iterable
from pathlib import Path

from metadocs.base.git.runner import Runner


class ConfigFile(Runner):
    def __init__(self, file: Path) -> None:
        # Started elsewhere, since git obeys the config of the repository that it is in.
        super().__init__(Path("/"))
        self._file = file.absolute()

    def read(self) -> list[tuple[str, str]]:
        rows = self._rows("config", f"--file={self._file}", "--no-includes", "--list")
        return [row.partition("\n")[::2] if "\n" in row else (row, "true") for row in rows]

    def write(self, settings: Iterable[tuple[str, str]]) -> None:
        self._file.write_bytes(b"")
        for key, value in settings:
            self._raw("config", f"--file={self._file}", "--add", "--", key, value)

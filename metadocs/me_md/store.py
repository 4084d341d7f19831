"""Finding the store, and asking its policy whether it may be used."""

import errno
import json
import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metadocs.base.errors import Failure
from metadocs.sources.places import from_environment

SPEC = "0.1"
TARGET = re.compile(r"me\.md|(?:topics|projects)/[a-z0-9][a-z0-9._-]{0,63}\.md")
_POLICY_ENTRY = re.compile(rb"(?m)^- [^|\n]* \| policy\.json \| [^|\n]* \| host: .* \| authority: ")


@dataclass(frozen=True)
class MeMdStore:
    root: Path

    @classmethod
    def locate(cls) -> "MeMdStore":
        return cls(Path(os.path.realpath(from_environment("ME_HOME", Path.home() / ".me"))))

    def is_on(self) -> bool:
        """Ask before each use. Raises `Failure` if it is on, but in another format."""
        policy = self._policy()
        if policy.get("state") != "on":
            return False
        if (self.root / "me.md").is_symlink() or not (self.root / "me.md").is_file():
            return False
        if policy.get("spec", SPEC) != SPEC:
            raise Failure(
                "me_md_unsupported",
                f"Nothing is offered to {self.root}: its policy.json names a format other than "
                f"{SPEC}, which is the one that metadocs writes.",
                "Upgrade metadocs, or run `metadocs config me_md.offer false`.",
            )
        return True

    def is_link(self, path: str) -> bool:
        return any((self.root / part).is_symlink() for part in (path, path.partition("/")[0]))

    def read(self, path: str) -> bytes | None:
        """None if there is no such file. A link is never followed, and raises `OSError`."""
        file = self.root / path
        if self.is_link(path):
            raise OSError(errno.ELOOP, "it is a symbolic link", str(file))
        try:
            descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except (FileNotFoundError, NotADirectoryError):
            return None
        try:
            if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                raise OSError(errno.EINVAL, "it is not a plain file", str(file))
            with open(descriptor, "rb", closefd=False) as opened:
                return opened.read()
        finally:
            os.close(descriptor)

    def _policy(self) -> dict[str, Any]:
        """Empty, and so off, whenever there is doubt."""
        try:
            if (written := self.read("policy.json")) is None:
                return {} if self._once_had_a_policy() else {"state": "on"}
            policy = json.loads(
                written.decode(), object_pairs_hook=_without_repeats, parse_constant=_not_json
            )
        except (OSError, ValueError, RecursionError):
            return {}
        return policy if isinstance(policy, dict) else {}

    def _once_had_a_policy(self) -> bool:
        journal = b"" if self.is_link("journal.md") else self.read("journal.md") or b""
        return bool(_POLICY_ENTRY.search(journal.decode("utf-8-sig").encode()))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _not_json(constant: str) -> None:
    raise ValueError(constant)

"""Who wrote an entry of a team repo. `by` names who began it, and git who edited it by hand."""

from pathlib import Path

from metadocs.base import git
from metadocs.base.text import one_line, shorten, visible
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.injection import planted_instruction
from metadocs.store.git_repo import NO_IDENTITY, OURS
from metadocs.store.team import TeamRepo

SOMEONE = "a teammate"
_NAME_CHARS = 40
_UNCOMMITTED = "not.committed.yet"


class Authors:
    def __init__(self, team: TeamRepo) -> None:
        self._team = team
        self._editors: dict[str, tuple[Document, dict[str, str | None]]] = {}

    def teammate(self, entry: Entry) -> str | None:
        """None for the person's own."""
        editors = self._editors_of(entry.path) if entry.hand_edited else {}
        by = entry.meta.get("by", "")
        if name := editors.get(entry.id):
            return _plain(name)
        if by == self._team.record.owner or (not by and entry.id in editors):
            return None
        return _plain(self._team.member_name(by) or SOMEONE)

    def _editors_of(self, path: str) -> dict[str, str | None]:
        found = self._team.document(path)
        if path not in self._editors or self._editors[path][0] is not found:
            self._editors[path] = found, self._blame(found)
        return self._editors[path][1]

    def _blame(self, found: Document) -> dict[str, str | None]:
        """The last other person to write a line of each entry. None if there was no other."""
        lines = git.Repository(self._team.root).log.blame(found.path)
        mine = {
            _UNCOMMITTED,
            git.Repository(self._team.root).identity()[1],
            self._team.anonymous["user.email"],
        }
        editors: dict[str, str | None] = {}
        start = found.preamble.count("\n")
        for entry in found.sections:
            texts = entry.raw.split("\n")
            written = [
                blamed
                for text, blamed in zip(texts, lines[start:], strict=False)
                if text.strip() and not text.startswith((">", "<!--"))
            ]
            start += (entry.raw + entry.after).count("\n")
            others = [(time, name) for name, mail, time in written if mail not in mine]
            if not others:
                editors[entry.id] = None
            elif (name := max(others)[1]) != NO_IDENTITY["user.name"]:
                editors[entry.id] = name
        return editors


def _plain(name: str) -> str:
    """A name is given to agents, and is a teammate's to choose."""
    name = one_line(visible(name))
    return shorten(name, _NAME_CHARS) if name and not planted_instruction(name) else SOMEONE


def authors_of(root: Path, commit: str) -> set[str]:
    """The addresses under which metadocs has committed there. Empty if it never had one."""
    addresses = {one.email.lower() for one in git.Repository(root).log.saying(OURS, commit)}
    return addresses - {"", NO_IDENTITY["user.email"]}


def is_an_author(root: Path, authors: set[str]) -> bool:
    return git.Repository(root).identity()[1].lower() in authors

"""Who wrote an entry of a team repo. `by` names who began it, and git who edited it by hand."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path

from metadocs.base import git, stamps
from metadocs.base.text import one_line, shorten, visible
from metadocs.entries import layout
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.injection import planted_instruction
from metadocs.store.git_repo import MEMBER_LINE, NO_IDENTITY, OURS
from metadocs.store.team import Member, TeamRepo

SOMEONE = "a teammate"
_NAME_CHARS = 40
_UNCOMMITTED = "not.committed.yet"
_MEMBER = re.compile(rf"^{MEMBER_LINE} (\w+)$", re.MULTILINE)


class Authors:
    def __init__(self, team: TeamRepo) -> None:
        self._team = team
        self._members_folder = str(team.root / layout.MEMBERS)
        self._editors: dict[str, tuple[Document, dict[str, str | None]]] = {}
        self._names: tuple[object, dict[str, str]] = ((), {})

    def teammate(self, entry: Entry) -> str | None:
        """None for the person's own."""
        editors = self._editors_of(entry.path) if entry.hand_edited else {}
        by = entry.meta.get("by", "")
        if name := editors.get(entry.id):
            return _plain(name)
        if by == self._team.record.owner or (not by and entry.id in editors):
            return None
        return self._members().get(by, SOMEONE)

    def of_commit(self, commit: git.Commit) -> str:
        """The teammate who made it. Empty for the person's own, from any of their machines."""
        if said := _MEMBER.search(commit.message):
            is_own = said[1] == self._team.record.owner
            return "" if is_own else self._members().get(said[1]) or _plain(commit.author)
        # One made by hand, or by the first release, has only an address to go by.
        return "" if self._is_own(commit.author, commit.email) else _plain(commit.author)

    def _is_own(self, name: str, address: str) -> bool:
        own_name, own_address = self._identity
        if address.lower() in (own_address.lower(), self._team.anonymous["user.email"]):
            return True
        return name == own_name and address.lower() in self._other_addresses

    @cached_property
    def _identity(self) -> tuple[str, str]:
        return git.Repository(self._team.root).identity()

    @cached_property
    def _other_addresses(self) -> set[str]:
        """Those under which the person has joined, or has committed with their id."""
        log, by = git.Repository(self._team.root).log, self._team.record.owner
        joins = log.touching([Member(by, "").path], "HEAD", OURS, 1)
        return {one.email.lower() for one in (*joins, *log.saying(f"^{MEMBER_LINE} {by}$"))}

    def _members(self) -> dict[str, str]:
        """The other members' names, by id. Namesakes get the end of their id too."""
        stamp = stamps.of_file(self._members_folder)
        if self._names[0] != stamp:
            ids = {file.stem for file in self._team.record_files(layout.MEMBERS)}
            given = {by: self._team.member_name(by) for by in ids - {self._team.record.owner}}
            names = {by: _plain(name) for by, name in given.items() if name}
            uses = Counter(names.values())
            apart = {by: f"{name} ({by[-6:]})" for by, name in names.items() if uses[name] > 1}
            self._names = stamp, names | apart
        return self._names[1]

    def _editors_of(self, path: str) -> dict[str, str | None]:
        found = self._team.document(path)
        if path not in self._editors or self._editors[path][0] is not found:
            self._editors[path] = found, self._blame(found)
        return self._editors[path][1]

    def _blame(self, found: Document) -> dict[str, str | None]:
        """The last other person to write a line of each entry. None if there was no other."""
        lines = git.Repository(self._team.root).log.blame(found.path)
        editors: dict[str, str | None] = {}
        start = found.preamble.count("\n")
        for entry in found.sections:
            texts = entry.raw.split("\n")
            written = [
                blamed
                for text, blamed in zip(texts, lines[start : start + len(texts)], strict=False)
                if text.strip() and not text.startswith((">", "<!--"))
            ]
            start += (entry.raw + entry.after).count("\n")
            others = [
                (time, name)
                for name, mail, time in written
                if mail != _UNCOMMITTED and not self._is_own(name, mail)
            ]
            if not others:
                editors[entry.id] = None
            elif (name := max(others)[1]) != NO_IDENTITY["user.name"]:
                editors[entry.id] = name
        return editors


@lru_cache(maxsize=256)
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

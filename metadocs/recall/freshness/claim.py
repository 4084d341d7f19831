"""What an entry relies on in its project's code. It is told from the entry alone."""

import json
import re
from collections.abc import Iterator
from dataclasses import astuple
from typing import NamedTuple

from metadocs.base.language import clauses
from metadocs.entries.basis import Basis
from metadocs.entries.entry import Entry
from metadocs.recall.freshness import citations, names
from metadocs.recall.freshness.wording import Wording

NAME, PATH, COMMIT = "name", "path", "commit"
# The others tell how things were, or how they were not to be.
_RELIED_ON = {
    "bug": ("fix", "proof"),
    "decision": ("title", "decided", "why"),
    "action": ("title", "when", "steps", "check"),
}
_OF_A_NOTE = ("title", "text")
# These say what was built in the project. The rest speak of other tools as often.
_BUILT = ("fix", "decided")
_FOREIGN_AS_OFTEN = ("why", "when", "steps", "check")
_NOT_PROSE = re.compile(r"(?s)```.*?(?:```|$)|\w{0,12}://\S*")
_CALLED_CODE = re.compile(r"(?i)\b(?:function|method|helper|class|calls?|constant) `$")
_CODE_IS_CALLED = re.compile(r"` (?:function|method|helper|class|constant)\b")
_MOST_MENTIONS = 60
_LONGEST_CLAUSE = 2_000
_LONGEST_FIELD = 20_000


class Mention(NamedTuple):
    kind: str
    text: str
    # Its form or its wording says that it is the project's, so it should be in the code.
    is_own: bool = False
    # It is also the project's if one of these is a file or module there.
    places: tuple[str, ...] = ()
    # Of a commit: its clause speaks of reverting, so that may be the very thing it records.
    may_be_history: bool = False


class Claim(NamedTuple):
    day: str
    start: float
    # None for an entry with no date.
    known_by: float | None
    mentions: tuple[Mention, ...]
    basis: Basis
    # Its paths are there to be typed, so one that has only moved is wrong too.
    is_procedure: bool

    def knew_of(self, moment: float) -> bool:
        return self.known_by is None or moment <= self.known_by

    def of_kind(self, kind: str) -> list[Mention]:
        return [mention for mention in self.mentions if mention.kind == kind]

    def as_json(self) -> str:
        return json.dumps([*self[:4], astuple(self.basis), self.is_procedure])

    @classmethod
    def from_json(cls, stored: str) -> "Claim":
        day, start, known_by, listed, (files, branch, commits), is_procedure = json.loads(stored)
        mentions = tuple(Mention(*one)._replace(places=tuple(one[3])) for one in listed)
        basis = Basis(tuple(files), branch, tuple(commits))
        return cls(day, start, known_by, mentions, basis, is_procedure)


def may_claim(entry: Entry) -> bool:
    """A rule holds because the person said so."""
    return bool(entry.project) and entry.meta.get("type") != "rule"


def claim_of(entry: Entry) -> Claim | None:
    """None if git could say nothing about it."""
    if not may_claim(entry):
        return None
    mentions, basis = _mentions(entry), entry.basis
    if not (mentions or basis.branch or basis.commits):
        return None
    # A newer receipt means that the same thing was found again.
    day = entry.last_held
    return Claim(day, *citations.period(entry.id, day), mentions, basis, entry.kind == "action")


def _mentions(entry: Entry) -> tuple[Mention, ...]:
    found: dict[tuple[str, str], Mention] = {}
    dismissed = set()
    for field, text in _fields(entry).items():
        for clause in clauses(_prose(text, entry.kind)):
            for mention, is_dismissed in _in_clause(clause[:_LONGEST_CLAUSE], field, entry):
                key = mention.kind, mention.text
                earlier = found.get(key, mention)
                found[key] = mention._replace(
                    is_own=mention.is_own or earlier.is_own,
                    places=tuple(dict.fromkeys(earlier.places + mention.places)),
                    may_be_history=mention.may_be_history or earlier.may_be_history,
                )
                if is_dismissed:
                    dismissed.add(key)
    return tuple(mention for key, mention in found.items() if key not in dismissed)[:_MOST_MENTIONS]


def _fields(entry: Entry) -> dict[str, str]:
    if not any(entry.written_fields):
        # Free text, as `remember` writes it. Its title may be its start, cut in mid-name.
        return {"title": "" if entry.title.endswith("…") else entry.title, "text": entry.prose}
    wanted = _RELIED_ON.get(entry.kind, _OF_A_NOTE)
    return {name: text for name, text in entry.fields.items() if name in wanted}


def _prose(text: str, kind: str) -> str:
    """A block of code is an example, except in a procedure, where it is what to run."""
    text = text[:_LONGEST_FIELD]
    return _NOT_PROSE.sub("", text.replace("```", "") if kind == "action" else text)


def _in_clause(clause: str, field: str, entry: Entry) -> Iterator[tuple[Mention, bool]]:
    """Each with whether the clause dismisses it."""
    cited, named = citations.in_text(clause), list(names.in_clause(clause))
    if not (cited or named):
        return
    wording = Wording(clause, tells_of_edits=field in _BUILT and bool(entry.basis.files))
    is_about_the_code = field not in _FOREIGN_AS_OFTEN and entry.meta.get("type") != "open"
    asserts = is_about_the_code and wording.tells_what_is_built
    paths = tuple(one.text for one in cited if not one.is_commit)
    for citation in cited:
        text, start = citation.text, clause.find(citation.text)
        if citation.is_commit:
            yield Mention(COMMIT, text, may_be_history=citation.may_be_history), False
            continue
        is_a_path = "/" in text or (field in _BUILT and f"`{text}`" in clause)
        is_foreign = names.is_placeholder(text) or wording.gives_an_owner(start, start + len(text))
        is_own = asserts and is_a_path and not is_foreign
        yield Mention(PATH, text, is_own), wording.dismisses(start)
    for name in named:
        mention = Mention(NAME, name.text)
        if asserts and not wording.gives_an_owner(name.start, name.end):
            is_own = _looks_own(name, clause, field, entry.project or "")
            mention = mention._replace(is_own=is_own, places=_places(name, paths))
        yield mention, wording.dismisses(name.start)


def _looks_own(name: names.Name, clause: str, field: str, label: str) -> bool:
    """Settings, flags and variables are as often another tool's, unless they bear our label."""
    words, ours = names.words_of(name.text), names.words_of(label)
    if name.text.startswith("--"):
        return name.quoted.startswith(f"{label} ")
    if len(words) < 2 or name.qualifier not in ("", "self", "this"):
        return False
    if name.is_test or name.is_called or (ours and name.text.isupper() and words[0] == ours[0]):
        return True
    if _CALLED_CODE.search(clause[: name.start]) or _CODE_IS_CALLED.match(clause, name.end):
        return True
    is_long_camel_case = len(words) > 2 and "_" not in name.text
    return field in _BUILT and name.quoted == name.text and is_long_camel_case


def _places(name: names.Name, paths: tuple[str, ...]) -> tuple[str, ...]:
    if len(names.words_of(name.text)) < 2 or name.text.startswith("--") or not name.quoted:
        return ()
    if name.qualifier:
        return (name.qualifier,)
    return paths if name.quoted == name.text else ()

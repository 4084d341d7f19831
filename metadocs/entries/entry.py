"""One entry: a level-2 heading, a comment, a body and its receipts."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from urllib.parse import quote, unquote

from metadocs.base import clock
from metadocs.base.text import Fences, digest, one_line, short_hash, utc_day
from metadocs.entries import layout, markdown
from metadocs.entries.basis import Basis
from metadocs.entries.ids import derived_id, written_at
from metadocs.entries.kinds import CHOICES, KINDS, OPEN_NOTE_DAYS
from metadocs.entries.receipt import JOINER
from metadocs.entries.receipt import Receipt as Receipt
from metadocs.entries.similarity import Fingerprint, fingerprint, words_of

MAX_RECEIPTS = 3
# However it is rewrapped. Without a bound, a long quotation would take quadratic time.
_MOST_RECEIPT_LINES = 200
_DRAFT_MARK = "_Draft: sentences picked by rules, not by a model._"
_COMMENT = re.compile(r"\s*<!--\s*metadocs\s([^>]*)-->")
_CLOSING_HASHES = re.compile(r" #+$")
_QUOTE_MARK = re.compile(r"\n[ \t]*+>")
_ID = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{0,63}")
# A comment as we write it, whose id can be told without taking the entry apart.
_OWN_COMMENT = re.compile(
    rf"[^\n]*+\n<!-- metadocs id=({_ID.pattern})(?: (?!id=)[a-z_]++=[^\s>]*+)*+ -->"
)
_RECEIPT = re.compile(
    r"""(?:["“](?P<quote>.*)["”]\ )?
    \((?P<role>user|assistant),\ (?P<agent>[\w-]+)
    (?:\ (?P<session>[^\s,][^\s,·]*+)(?P<who>[^\s,]*))?,
    \ (?P<date>[0-9]{4}-[0-9]{2}-[0-9]{2})\)""",
    re.VERBOSE,
)
_LABEL = re.compile(r"\*\*([A-Z][a-z ]{1,10}):\*\*[ \t]*")
# These fields are told by the comment or by the entry's file, not by its body.
_NOT_IN_BODY = ("title", "tags", "type", "scope", "topic")

# An entry's `fingerprint`, `recalled_words` and `sessions`.
Hashes = tuple[Fingerprint, frozenset[int], frozenset[str]]


@dataclass(frozen=True)
class Entry:
    path: str
    # The section exactly as it is in the file.
    raw: str
    # Tells apart entries that share a heading and have no id in writing.
    occurrence: int = 0
    # Text that follows in the file and is no entry's: from a level-1 heading to the next section.
    after: str = ""

    @cached_property
    def _parts(self) -> tuple[str, dict[str, str], str]:
        heading, _, rest = "\n".join(map(str.rstrip, self.raw.split("\n"))).partition("\n")
        comment = _COMMENT.match(rest)
        meta = {}
        if comment:
            pairs = (pair.partition("=") for pair in comment[1].split())
            meta = {key: value for key, _, value in pairs}
            if "%" in comment[1]:
                meta = {unquote(key): unquote(value) for key, value in meta.items()}
        title = _CLOSING_HASHES.sub("", one_line(heading[2:]))
        return title, meta, rest[comment.end() if comment else 0 :].strip()

    @cached_property
    def title(self) -> str:
        return markdown.unescape_line(self._parts[0])

    @property
    def heading(self) -> str:
        """The title as it is written."""
        return self._parts[0]

    @cached_property
    def meta(self) -> Mapping[str, str]:
        return self._parts[1]

    @cached_property
    def _written_id(self) -> str:
        if own := _OWN_COMMENT.match(self.raw):
            return own[1]
        return self.meta["id"] if _ID.fullmatch(self.meta.get("id", "")) else ""

    @property
    def has_written_id(self) -> bool:
        return bool(self._written_id)

    @cached_property
    def id(self) -> str:
        return self._written_id or derived_id(self.path, self._parts[0], str(self.occurrence))

    @cached_property
    def raw_hash(self) -> bytes:
        return short_hash(self.raw)

    @cached_property
    def kind(self) -> str:
        return self.meta.get("kind") or layout.default_kind(self.path)

    @property
    def origin(self) -> str:
        return self.meta.get("origin", "person")

    @cached_property
    def project(self) -> str | None:
        return layout.project_of(self.path)

    @property
    def tags(self) -> list[str]:
        return [tag for tag in self.meta.get("tags", "").split(",") if tag]

    @property
    def basis(self) -> Basis:
        return Basis.in_comment(self.meta)

    @cached_property
    def text_sum(self) -> str:
        return _text_sum(*self._parts)

    @property
    def hand_edited(self) -> bool:
        return self.meta.get("sum") != self.text_sum

    @property
    def is_the_persons(self) -> bool:
        return self.hand_edited or self.origin == "person"

    @property
    def claim(self) -> str:
        """Like `text_sum`, but a new receipt does not change it."""
        return digest(self.path, _text_sum(self._parts[0], self.meta, self.body))[:16]

    @cached_property
    def sessions(self) -> frozenset[str]:
        # In a tombstone that the first release wrote, the name counts as a part of the session.
        names = ((one, name) for one in self.receipts for name in (one.session, one.signed_session))
        return frozenset(digest(one.agent, name or "")[:8] for one, name in names)

    @property
    def is_open(self) -> bool:
        """A note of a problem that is not solved yet."""
        return self.meta.get("type") == "open"

    @cached_property
    def is_draft(self) -> bool:
        return self.meta.get("draft") == "true" and not self.hand_edited

    @property
    def is_rule(self) -> bool:
        """A project's note that says it is one, or that a person wrote and gave no type."""
        if self.kind != "note" or not self.project or self.is_draft:
            return False
        return self.meta["type"] == "rule" if "type" in self.meta else self.origin == "person"

    # This and `day` are not cached: a server can hold an entry while the clock is put right.
    @property
    def last_day(self) -> str | None:
        """None if it does not expire, or if what was typed as `expires` is no date."""
        last = _day(self.meta.get("expires", ""))
        is_reckoned = self.is_open and not self.hand_edited
        if last and is_reckoned and self.day != self.meta.get("date") and _day(self.day):
            return min(last, str(date.fromisoformat(self.day) + timedelta(OPEN_NOTE_DAYS)))
        return last or None

    @property
    def day(self) -> str:
        """Its `date`. For one after today, the last day that is known of it, or else nothing."""
        stated = self.meta.get("date", "")
        if clock.believed_day(_day(stated)) == _day(stated):
            return stated
        made = clock.believed(written_at(self.id) or 0) if self.has_written_id else 0
        return max(self.last_receipt_day, utc_day(made) if made else "")

    @property
    def last_receipt_day(self) -> str:
        return max((clock.believed_day(_day(one.date)) for one in self.receipts), default="")

    @property
    def last_held(self) -> str:
        """The day when it was last known to hold. Empty for a typed entry that does not say."""
        return max(_day(self.day), self.last_receipt_day)

    def has_expired(self, today: str) -> bool:
        return (self.last_day or today) < today

    @cached_property
    def _body_and_receipts(self) -> tuple[str, tuple[Receipt, ...]]:
        return _split_receipts(self._parts[2].removeprefix(_DRAFT_MARK).lstrip())

    @property
    def body(self) -> str:
        return self._body_and_receipts[0]

    @cached_property
    def first_line(self) -> str:
        """Of the body, which most entries can tell without being taken apart."""
        line = self._parts[2].partition("\n")[0]
        return self.body.partition("\n")[0] if line.startswith((">", _DRAFT_MARK)) else line

    @property
    def receipts(self) -> tuple[Receipt, ...]:
        return self._body_and_receipts[1]

    @cached_property
    def fields(self) -> Mapping[str, str]:
        """The entry as the protocol's fields, in plain text."""
        found = {"title": self.title}
        if self.kind == "note":
            found["type"] = self.meta.get("type", "fact")
            found["scope"] = "project" if self.project else "user"
        found |= _body_fields(self.kind if self.kind in KINDS else "note", self.body)
        if self.path.startswith(f"{layout.TOPICS}/"):
            found["topic"] = self.path.partition("/")[2].removesuffix(".md")
        if self.tags:
            found["tags"] = ", ".join(self.tags)
        return found

    @property
    def written_fields(self) -> dict[str, str]:
        """The body as it is written, cut before each field's label. What precedes any is at ""."""
        lines: dict[str, list[str]] = {}
        for name, label, rest in _labelled(self.kind if self.kind in KINDS else "note", self.body):
            lines.setdefault(name, []).append(label + rest)
        return {name: text for name, each in lines.items() if (text := "\n".join(each).strip("\n"))}

    @cached_property
    def prose(self) -> str:
        """The body as plain text, without the fields' labels."""
        return "\n".join(value for name, value in self.fields.items() if name not in _NOT_IN_BODY)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        quotes = [receipt.quote for receipt in self.receipts if receipt.quote]
        return fingerprint(
            self.kind, self.title, self.prose, quotes, self.meta.get("draft") == "true"
        )

    @cached_property
    def recalled_words(self) -> frozenset[int]:
        """As an agent would read it, for telling its echo."""
        return words_of("\n".join([self.title, self.body, *self.tags]))

    @property
    def hashes(self) -> Hashes:
        return self.fingerprint, self.recalled_words, self.sessions

    @property
    def has_hashes(self) -> bool:
        return "fingerprint" in vars(self)

    def take_hashes(self, hashes: Hashes) -> None:
        """Those of an entry with the same text in the same file, which spares working them out."""
        vars(self).update(zip(("fingerprint", "recalled_words", "sessions"), hashes, strict=True))

    def take_identity(self, written_id: str, raw_hash: bytes) -> None:
        """Likewise. Without a `written_id`, it is worked out as usual."""
        known = vars(self)
        known["raw_hash"] = raw_hash
        if written_id:
            known["id"] = known["_written_id"] = written_id

    def with_origin(self, origin: str) -> "Entry":
        meta = {**self.meta, "origin": origin}
        return assemble(self.path, self._parts[0], meta, self.body, self.receipts)

    def keeping_identity_of(self, before: "Entry") -> "Entry":
        """This text under that entry's id, even if the comment was removed or its id changed."""
        if self.meta.get("id") == before.id:
            return self
        return self._with_comment({"id": before.id, **before.meta, **self.meta} | {"id": before.id})

    def with_id(self, entry_id: str) -> "Entry":
        """With this id in writing, so that it no longer follows the entry's place."""
        if self.meta.get("id") == entry_id:
            return self
        return self._with_comment({"id": entry_id, **self.meta} | {"id": entry_id})

    def with_keys(self, **keys: str) -> "Entry":
        """For keys that `sum` does not cover."""
        return (
            self if keys.items() <= self.meta.items() else self._with_comment({**self.meta, **keys})
        )

    def rewritten(self, change: Callable[[str], str]) -> "Entry":
        """With all of its text changed, and no more edited by hand than it was."""
        meta = {key: change(value) for key, value in self.meta.items()}
        if change(self.raw) == self.raw and meta == self.meta:
            return self
        if self.hand_edited:
            return replace(self, raw=change(self.raw)).with_keys(**meta).with_id(self.id)
        receipts = [replace(one, quote=one.quote and change(one.quote)) for one in self.receipts]
        return assemble(self.path, change(self.heading), meta, change(self.body), receipts)

    def _with_comment(self, meta: Mapping[str, str]) -> "Entry":
        heading, _, rest = self.raw.partition("\n")
        comment = _COMMENT.match(rest)
        newline = "\r\n" if heading.endswith("\r") else "\n"
        rest = rest[comment.end() :] if comment else newline + rest
        return replace(self, raw=f"{heading}\n{_comment(meta)}{rest}")

    @property
    def most_receipts(self) -> int:
        """A merge leaves more than the usual number, and later changes keep as many."""
        return max(MAX_RECEIPTS, len(self.receipts))

    def with_receipts(self, receipts: Iterable[Receipt], most: int = 0) -> "Entry":
        """The same entry with more evidence. What a person wrote is only ever added to."""
        most = most or self.most_receipts
        kept = newest_receipts([*self.receipts, *receipts], most)
        if kept == self.receipts:
            return self
        if not self.hand_edited:
            return assemble(self.path, self._parts[0], self.meta, self.body, kept)
        room = max(most - len(self.receipts), 0)
        added = [receipt for receipt in kept if receipt not in self.receipts][:room]
        if not added:
            return self
        text = self.raw.replace("\r\n", "\n").rstrip("\n")
        lines = "".join(f"\n\n{receipt.render()}" for receipt in added)
        longer = replace(self, raw=f"{text}{lines}\n")
        # After a fence that opens inside the comment, they would be read as the person's words.
        return longer if longer.body == self.body else self

    def without_receipts(self, unwanted: Callable[[Receipt], bool]) -> "Entry":
        kept = [receipt for receipt in self.receipts if not unwanted(receipt)]
        if len(kept) == len(self.receipts):
            return self
        if not self.hand_edited:
            return assemble(self.path, self._parts[0], self.meta, self.body, kept)
        lines: list[str] = []
        for piece, receipt in _pieces(self.raw):
            if not (receipt and unwanted(receipt)):
                lines += piece
            elif not lines[-1].strip():
                lines.pop()
        return replace(self, raw="\n".join(lines))


def compose(
    path: str,
    meta: Mapping[str, str],
    fields: Mapping[str, str],
    receipts: Iterable[Receipt],
    most_receipts: int = MAX_RECEIPTS,
) -> Entry:
    """An entry written from untrusted fields."""
    kind = meta["kind"]
    parts = []
    for name in KINDS[kind].fields:
        if name not in _NOT_IN_BODY and (value := markdown.escape(fields.get(name, "").strip())):
            label = (fields["type"] if name == "text" else name).replace("_", " ").capitalize()
            is_block = "\n" in value or re.match(r"(?:[-*+]|[0-9]+[.)]) ", value)
            parts.append(f"**{label}:**" + ("\n\n" if is_block else " ") + value)
    described = {"type": fields.get("type", ""), "tags": _tag_list(fields.get("tags", ""))}
    title = markdown.escape_line(one_line(fields["title"]))
    kept = newest_receipts(receipts, most_receipts)
    return assemble(path, title, {**meta, **described}, "\n\n".join(parts), kept)


def in_own_words(path: str, meta: Mapping[str, str], title: str, text: str, tags: str) -> Entry:
    """An entry of free text, with no fields and no receipts."""
    described = {**meta, "tags": _tag_list(tags)}
    return assemble(path, markdown.escape_line(title), described, markdown.escape(text.strip()), ())


def with_body(
    path: str, meta: Mapping[str, str], fields: Mapping[str, str], receipts: Iterable[Receipt]
) -> Entry:
    """An entry whose `body` is markdown that is already inert."""
    described = {**meta, "type": fields["type"], "tags": _tag_list(fields["tags"])}
    title = markdown.escape_line(one_line(fields["title"]))
    return assemble(path, title, described, fields["body"], newest_receipts(receipts))


def newest_receipts(receipts: Iterable[Receipt], most: int = MAX_RECEIPTS) -> tuple[Receipt, ...]:
    # A fork repeats its parent's words under another session's name.
    distinct: dict[tuple[str | None, str, str], Receipt] = {}
    for receipt in receipts:
        distinct.setdefault((receipt.quote or receipt.session, receipt.role, receipt.date), receipt)
    return tuple(sorted(distinct.values(), key=lambda one: clock.believed_day(one.date))[-most:])


def _day(written: str) -> str:
    try:
        return date.fromisoformat(written).isoformat()
    except ValueError:
        return ""


def assemble(
    path: str,
    title: str,
    meta: Mapping[str, str],
    body: str,
    receipts: Iterable[Receipt],
    by_hand: bool = False,
) -> Entry:
    """From parts that are already markdown. With no `sum`, it counts as edited by hand."""
    draft_mark = [_DRAFT_MARK] if meta.get("draft") == "true" else []
    text = "\n\n".join([*draft_mark, body, *(receipt.render() for receipt in receipts)])
    comment = _comment({**meta, "sum": "" if by_hand else _text_sum(title, meta, text)})
    return Entry(path, f"## {title}\n{comment}\n\n{text}\n")


def _comment(meta: Mapping[str, str]) -> str:
    # Tags go last, so that one such as "password" is never followed by something like a value.
    pairs = sorted(meta.items(), key=lambda pair: pair[0] == "tags")
    written = " ".join(f"{_percent(key)}={_percent(value)}" for key, value in pairs if value)
    return f"<!-- metadocs {written} -->"


def _tag_list(written: str) -> str:
    tags = (one_line(tag).lower() for tag in re.split("[,\n]", written))
    return ",".join(dict.fromkeys(filter(None, tags)))


def _percent(text: str) -> str:
    return quote(text, safe=",:/").replace("--", "-%2D")


def _text_sum(title: str, meta: Mapping[str, str], text: str) -> str:
    # A formatter that rewraps a quotation adds a `>` to each new line.
    unwrapped = _QUOTE_MARK.sub("", f"\n{text}")
    parts = (title, unwrapped, meta.get("tags", ""), meta.get("expires", ""))
    return digest(*(unicodedata.normalize("NFC", "".join(part.split())) for part in parts))[:8]


def _split_receipts(text: str) -> tuple[str, tuple[Receipt, ...]]:
    pieces = list(_pieces(text))
    body = (line for lines, receipt in pieces if not receipt for line in lines)
    return "\n".join(body).strip(), tuple(receipt for _, receipt in pieces if receipt)


def _pieces(text: str) -> Iterator[tuple[list[str], Receipt | None]]:
    """All of the text's lines in order, in runs, each with the receipt that it spells, if any."""
    fences = Fences()
    quoted: list[str] = []
    for line in text.split("\n"):
        if fences.holds(line) or not line.startswith(">"):
            yield [*quoted, line], None
            quoted = []
            continue
        quoted.append(line)
        may_end = line.rstrip()[-1] == ")" and len(quoted) <= _MOST_RECEIPT_LINES
        words = one_line(" ".join(part[1:] for part in quoted)) if may_end else ""
        if found := _RECEIPT.fullmatch(words):
            said = found["quote"] and markdown.unescape_line(found["quote"])
            role, agent, session, day = found.group("role", "agent", "session", "date")
            who = one_line((found["who"] or "").replace(JOINER, " "))
            yield quoted, Receipt(said, role, agent, session, day, who)
            quoted = []
    yield quoted, None


def _body_fields(kind: str, body: str) -> dict[str, str]:
    first = next(name for name in KINDS[kind].fields if name not in _NOT_IN_BODY)
    values: dict[str, list[str]] = {}
    for name, _, line in _labelled(kind, body):
        values.setdefault(name or first, []).append(line)
    return {name: markdown.unescape("\n".join(lines).strip("\n")) for name, lines in values.items()}


def _labelled(kind: str, body: str) -> Iterator[tuple[str, str, str]]:
    """For each line: its field, its label if it has one, and the rest."""
    labels = {
        name.replace("_", " "): name for name in KINDS[kind].fields if name not in _NOT_IN_BODY
    }
    if kind == "note":
        labels |= dict.fromkeys(CHOICES["type"], "text")
    fences = Fences()
    current = ""
    for line in body.split("\n"):
        label = None if fences.holds(line) else _LABEL.match(line)
        if label and label[1].lower() in labels:
            current = labels[label[1].lower()]
            yield current, label[0], line[label.end() :]
        else:
            yield current, "", line

"""Architecture decision records: recognising one, its status, and its text as a decision."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from metadocs.base.text import shorten
from metadocs.packs.markdown.outline import Block, Section, joined, plain

# By the start of a heading. "Decision drivers" are reasons, so the order matters.
_FIELDS = {
    "Why": r"context|background|problem|motivation|rationale|reason|why|decision drivers|forces",
    "Decided": r"(?:the )?decisions?\b(?![- ]?makers)|outcome|resolution|solution|chosen",
    "Rejected": r"alternatives|rejected|other options",
}
_FACT = re.compile(
    r"(?i)[>*+\-| ]*(status|date|superseded[ _-]by|supersedes|replaces)\**\s*[:|]\**\s*(.+)"
)
_ENDED = re.compile(
    r"(?<!partially )(?<!partly )(?<!not )"
    r"\b(super[sc]e+ded|replaced(?= by|\W*$)|deprecated|obsolete|withdrawn|reverted|retired)\b"
    r"(?! in part)"
)
_NOT_ACCEPTED = re.compile(
    r"\W*(proposed|draft|rejected|declined|abandoned|pending|deferred|not accepted"
    r"|(?:in|under) (?:review|discussion))\b"
)
_ACCEPTED = re.compile(r"\b(?:accepted|approved|adopted)\b")
_SUPERSEDES = re.compile(r"(?im)^[-*> ]*(?:accepted\W+)?(?:super[sc]edes|replaces)\b(.*)")
_STRUCK = re.compile(r"~~[^~]*~~")
_NUMBER = re.compile(r"(?i)(?:adr[-_ ]*([0-9]{1,5})\b|([0-9]{1,5})(?:[-_](?![0-9])|[.:] ))[.: -]*")
_MENTION = re.compile(r"(?i)(?:^\W*|\badr[-_ #]*|\[|[(/](?=[0-9]+-[^/]*\.md))([0-9]{1,5})\b")
_IN_A_FOLDER_OF_RECORDS = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions)/[^/]+$")
_DAY = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
_CUT = "(Shortened. The source has the rest.)"


@dataclass(frozen=True)
class Adr:
    title: str
    number: int | None
    # As it is written, if it is.
    status: str
    day: str
    # The numbers of the records that it replaces.
    supersedes: frozenset[int]
    # The blocks under each label of the entry, the decision first.
    fields: Mapping[str, list[Block]]

    @property
    def not_in_force(self) -> str:
        """The word for why. Empty if it holds."""
        said = _in_words(self.status)
        waits = _NOT_ACCEPTED.match(said)
        is_since_accepted = waits and _ACCEPTED.search(said, waits.end()) and waits[1] == "proposed"
        return ended(self.status) or (waits[1] if waits and not is_since_accepted else "")

    def body(self, room: int) -> tuple[str, bool]:
        """And whether it was shortened. The shortest fields leave their room to the others."""
        texts, is_cut = {}, False
        by_size = sorted(self.fields, key=lambda label: len(joined(self.fields[label])))
        for left, label in zip(range(len(by_size), 0, -1), by_size, strict=True):
            blocks = self.fields[label]
            kept = _first_blocks(blocks, room // left - len(_CUT))
            is_cut |= kept != blocks
            is_inline = len(kept) == 1 and kept[0].text[0].isalpha() and "\n" not in kept[0].text
            texts[label] = f"**{label}:**" + (" " if is_inline else "\n\n") + joined(kept)
            room -= len(texts[label])
        return "\n\n".join([*(texts[label] for label in self.fields), *[_CUT] * is_cut]), is_cut


def read_adr(section: Section, front: Mapping[str, str], path: str) -> Adr | None:
    """`path` is the file's, if the section is the whole of it."""
    facts, rest = _facts(section, front)
    fields: dict[str, list[Block]] = {"Decided": [], "Why": [], "Rejected": [], "More": []}
    for child in section.children:
        if _name(child) not in ("status", "date"):
            label = next((key for key, one in _FIELDS.items() if re.match(one, _name(child))), "")
            holder = Section("", 0, children=[child])
            fields[label or "More"] += (
                child if label and not fields[label] else holder
            ).flattened()
    if not _is_record(section, path, "status" in facts, fields):
        return None
    if fields["Decided"]:
        fields["Why"] = rest + fields["Why"]
    else:
        fields["Decided"], fields["More"] = rest + fields["More"], []
    status = facts.get("status", "")
    if len(said := plain(status)) > len("accepted."):
        fields["More"].append(Block(f"Status: {said}"))
    name = path.rpartition("/")[2]
    title = section.title or front.get("title", "")
    numbered = _NUMBER.match(name) or _NUMBER.match(title)
    replaced = [
        *_SUPERSEDES.findall(status),
        facts.get("supersedes", ""),
        facts.get("replaces", ""),
    ]
    if heir := facts.get("superseded by", ""):
        status += f"\nSuperseded by {heir}" * bool(re.search(r"[0-9]|\.md\b", heir))
    return Adr(
        title=_NUMBER.sub("", title, count=1).lstrip("—– ") if _NUMBER.match(title) else title,
        number=numbered and int(numbered[1] or numbered[2]),
        status=status,
        day=day_in(facts.get("date", "")),
        supersedes=frozenset(
            int(number)
            for text in replaced
            if not re.search(r"(?i)\bpart", text)
            for number in _MENTION.findall(text)
        ),
        fields={label: blocks for label, blocks in fields.items() if blocks},
    )


def _is_record(
    section: Section, path: str, has_status: bool, fields: Mapping[str, list[Block]]
) -> bool:
    """Elsewhere than among records, one sign is not enough: a plan has a status too."""
    if section.title and _IN_A_FOLDER_OF_RECORDS.search(path):
        return True
    is_named = any(
        [
            re.search(r"(?i)(?:^|/)(?:adrs?\b|decisions/)", path),
            re.match(r"(?i)adr\b", section.title),
            _NUMBER.match(section.title),
        ]
    )
    if not fields["Decided"]:
        return has_status and is_named
    has_consequences = "consequences" in map(_name, section.children)
    return has_status or (bool(fields["Why"]) and (is_named or has_consequences))


def ended(status: str) -> str:
    """The word by which a status says that its text no longer holds, if it has one."""
    # What follows "supersedes" or "amends" is another record's title.
    said = re.sub(r"(?m)\b(?:super[sc]edes|replaces|amends|amended by)\b.*", "", _in_words(status))
    found = _ENDED.search(said)
    return "" if not found else "superseded" if found[1].startswith("super") else found[1]


def day_in(text: str) -> str:
    """Only with the year first, since 01/02/2024 can be read in two ways."""
    if found := _DAY.search(text):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    return ""


def _in_words(status: str) -> str:
    return "\n".join(map(plain, _STRUCK.sub("", status).split("\n"))).lower()


def _name(section: Section) -> str:
    return re.sub(r"^[\W0-9]+|\W+$", "", section.title.lower())


def _facts(section: Section, front: Mapping[str, str]) -> tuple[dict[str, str], list[Block]]:
    """What stands in the front matter, in lines such as `Status: …` or under such a heading."""
    facts, rest = {}, []
    for name, value in front.items():
        facts[re.sub("[_-]", " ", name)] = value
    for block in section.blocks:
        if found := [] if block.is_code else list(_labelled(block.text)):
            facts.update(found)
            lines = (line for line in block.text.split("\n") if not _FACT.match(line))
            block = Block("" if block.text.startswith("|") else "\n".join(lines), block.is_item)
        rest += [block] * bool(block.text)
    for child in section.children:
        if _name(child) in ("status", "date"):
            facts[_name(child)] = joined(child.blocks)
        else:
            facts.update(_labelled(child.title))
    return facts, rest


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    for found in filter(None, map(_FACT.match, text.split("\n"))):
        yield re.sub("[_-]", " ", found[1].lower()), found[2].strip("| ")


def _first_blocks(blocks: list[Block], room: int) -> list[Block]:
    used = 0
    for count, block in enumerate(blocks):
        if (used := used + len(block.text) + 2) > room:
            return blocks[:count] or [Block(shorten(block.text, max(room, 2)))]
    return blocks

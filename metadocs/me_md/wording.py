"""Which entries are preferences to offer, and in what words."""

from dataclasses import dataclass

from metadocs.base import clock
from metadocs.base.language import content_words, is_negated
from metadocs.base.text import visible
from metadocs.entries.entry import Entry

# How much of an entry's wording a quote must have to stand in for it.
_STANDS_ALONE = 2 / 3
_SAME_THING = 0.8


@dataclass(frozen=True)
class Preference:
    entry_id: str
    target: str
    body: str
    basis: str
    # The entry's text and the person's quotes. A refusal of one is a refusal of all.
    wordings: tuple[str, ...]


def preference_in(entry: Entry, today: str) -> Preference | None:
    is_personal_note = entry.kind == "note" and entry.project is None
    if not is_personal_note or entry.origin != "distiller" or entry.has_expired(today):
        return None
    said = [one for one in entry.receipts if one.role == "user" and one.quote]
    text = visible(entry.fields.get("text", "")).strip()
    if not (said and text) or entry.fields["type"] in ("open", "snippet"):
        return None
    quotes = [visible(one.quote or "") for one in said]
    newest = max(said, key=lambda receipt: clock.believed_day(receipt.date))
    quote = quotes[said.index(newest)]
    where = f"to {newest.agent} on {newest.date}"
    if entry.hand_edited:
        body, basis = text, f"You edited this note, which came from what you said {where}."
    elif _share(text, quote) >= _STANDS_ALONE:
        body, basis = quote, f"You said this {where}."
    else:
        body, basis = text, f"metadocs worded this from what you said {where}."
    return Preference(
        entry.id, entry.path.replace("USER.md", "me.md"), body, basis, (text, *quotes)
    )


def says_the_same(one: str, other: str) -> bool:
    return min(_share(one, other), _share(other, one)) >= _SAME_THING


def _share(text: str, other: str) -> float:
    """How much of the text's meaning is in the other: none, if only one of them is negated."""
    words = set(content_words(text))
    if not words or is_negated(text) != is_negated(other):
        return 0
    return len(words.intersection(content_words(other))) / len(words)

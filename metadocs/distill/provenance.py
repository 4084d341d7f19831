"""From an entry's receipts back to the dialogue, where this machine has it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from metadocs.base.database import Database
from metadocs.base.language import sentences
from metadocs.base.text import shorten, visible
from metadocs.distill.receipts import occurs_in
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.proposal import Proposal
from metadocs.entries.redaction import redacted, redacted_entry
from metadocs.entries.similarity import word_hashes
from metadocs.index.purge import sessions_sharing, texts_of
from metadocs.index.sessions import dialogue_of, receipt_name, sessions_named
from metadocs.scanner import Scanner
from metadocs.store.quotes import own_receipts
from metadocs.store.repo import Repo

_SHOWN_CHARS = 600


# The role and text of a receipt's turn and of that turn's neighbours, shortened.
Excerpt = list[tuple[str, str]]


def dialogue_around(db: Database, receipt: Receipt) -> Excerpt:
    if not receipt.quote:
        return []
    for key in sessions_named(db, receipt.agent, receipt.session):
        turns = dialogue_of(db, key)
        for place, (role, text) in enumerate(turns):
            if role == receipt.role and occurs_in(receipt.quote, text):
                return _excerpt(turns, place, receipt.quote)
    return []


def sources_of(
    db: Database, repo: Repo, entry: Entry, scanner: Scanner
) -> list[tuple[Receipt, Excerpt]]:
    """For the person: also with the quotes and the dialogue that sharing keeps from a team."""
    found = []
    for own in own_receipts(repo, redacted_entry(entry, scanner)):
        receipt = replace(own, quote=own.quote and redacted(visible(own.quote), scanner))
        is_lost = not receipt.quote and repo is not repo.home
        # The first release kept no quote of what it wrote straight to a team.
        words = entry.fingerprint.words
        dialogue = closest_to(db, receipt, words) if is_lost else dialogue_around(db, receipt)
        found.append((receipt, dialogue))
    return found


def closest_to(db: Database, receipt: Receipt, words: frozenset[int]) -> Excerpt:
    """Of the receipt's session and speaker, the part that has the most of these words."""
    best, found = 0, []
    for key in sessions_named(db, receipt.agent, receipt.session):
        turns = dialogue_of(db, key)
        for place, (role, text) in enumerate(turns):
            for sentence in sentences(text) if role == receipt.role else []:
                if (shared := len(word_hashes(sentence) & words)) > best:
                    best, found = shared, _excerpt(turns, place, sentence)
    return found


def opening_of(db: Database, receipt: Receipt) -> Excerpt:
    """The first that the receipt's speaker said in its session."""
    for key in sessions_named(db, receipt.agent, receipt.session):
        turns = dialogue_of(db, key)
        for place, (role, _) in enumerate(turns):
            if role == receipt.role:
                return _excerpt(turns, place, "")
    return []


def _excerpt(turns: list[tuple[str, str]], place: int, quote: str) -> Excerpt:
    before, (role, text), after = turns[:place][-1:], turns[place], turns[place + 1 :][:1]
    return [
        *((who, _ending(said)) for who, said in before),
        (role, _around(text, quote[:_SHOWN_CHARS])),
        *((who, shorten(said, _SHOWN_CHARS // 2)) for who, said in after),
    ]


@dataclass(frozen=True)
class Purged:
    """The dialogue that a purge erases, for finding what rests on it."""

    said: str
    # What stays of each session that holds some of it, by its agent and short name.
    left: Mapping[tuple[str, str | None], str]

    @classmethod
    def by_purging(cls, db: Database, session: int) -> "Purged":
        erased = texts_of(db, session)
        names = {(agent, receipt_name(name)) for agent, name in sessions_sharing(db, session)}
        left: dict[tuple[str, str | None], str] = dict.fromkeys(names, "")
        for source in names:
            for key in sessions_named(db, *source):
                texts = (text for _, text in dialogue_of(db, key) if text not in erased)
                left[source] += "\n".join(["", *texts])
        return cls("\n".join(sorted(erased)), left)

    def gave(self, receipt: Receipt) -> bool:
        left = self.left.get((receipt.agent, receipt.session))
        if left is None or not receipt.quote:
            return left is not None
        # A quote that is nowhere any more went with an earlier purge.
        return occurs_in(receipt.quote, self.said) or not occurs_in(receipt.quote, left)

    def may_be_in(self, proposal: Proposal) -> bool:
        """Where the receipts fail, the text may have come from any session in the prompt."""
        is_untraced = proposal.hold or not proposal.receipts
        return any(map(self.gave, proposal.receipts)) or bool(
            is_untraced and self.left.keys() & proposal.sources
        )


def _ending(text: str) -> str:
    return shorten(text[::-1], _SHOWN_CHARS // 2)[::-1]


def _around(text: str, quote: str) -> str:
    start = max(text.find(quote[:20]) - _SHOWN_CHARS // 3, 0)
    return ("…" if start else "") + shorten(text[start:], _SHOWN_CHARS + len(quote))

"""From an entry's receipts back to the dialogue, where this machine has it."""

from collections.abc import Mapping
from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.text import shorten
from metadocs.distill.receipts import occurs_in
from metadocs.entries.entry import Receipt
from metadocs.entries.proposal import Proposal
from metadocs.index.purge import sessions_sharing, texts_of
from metadocs.index.sessions import dialogue_of, receipt_name, sessions_named

_SHOWN_CHARS = 600


def dialogue_around(db: Database, receipt: Receipt) -> list[tuple[str, str]]:
    """The role and text of the quoted turn and of its neighbours, shortened."""
    if not receipt.quote:
        return []
    for key in sessions_named(db, receipt.agent, receipt.session):
        turns = dialogue_of(db, key)
        for place, (role, text) in enumerate(turns):
            if role == receipt.role and occurs_in(receipt.quote, text):
                before, after = turns[:place][-1:], turns[place + 1 :][:1]
                return [
                    *((who, _ending(said)) for who, said in before),
                    (role, _around(text, receipt.quote)),
                    *((who, shorten(said, _SHOWN_CHARS // 2)) for who, said in after),
                ]
    return []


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

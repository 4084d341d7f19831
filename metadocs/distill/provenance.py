"""From an entry's receipts back to the dialogue, where this machine has it."""

from collections.abc import Mapping
from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.text import shorten
from metadocs.distill.receipts import occurs_in
from metadocs.entries.entry import Receipt
from metadocs.entries.proposal import Proposal
from metadocs.index.purge import sessions_sharing, texts_of
from metadocs.index.sessions import dialogue_of, receipt_name

_SHOWN_CHARS = 600


def dialogue_around(db: Database, receipt: Receipt) -> list[tuple[str, str]]:
    """The role and text of the quoted turn and of its neighbours, shortened."""
    rows = db.rows("SELECT key, id FROM sessions WHERE agent = ?", [receipt.agent])
    for key in (
        key for key, name in rows if receipt.quote and receipt_name(name) == receipt.session
    ):
        turns = dialogue_of(db, key)
        for place, (role, text) in enumerate(turns):
            if role == receipt.role and occurs_in(receipt.quote or "", text):
                return [
                    *((who, _ending(said)) for who, said in turns[max(place - 1, 0) : place]),
                    (role, _around(text, receipt.quote or "")),
                    *(
                        (who, shorten(said, _SHOWN_CHARS // 2))
                        for who, said in turns[place + 1 : place + 2]
                    ),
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
        # Two sessions can share a short name.
        for key, agent, name in db.rows("SELECT key, agent, id FROM sessions"):
            if (source := (agent, receipt_name(name))) in names:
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

"""An operation that someone other than the person asks for."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from metadocs.base import clock
from metadocs.base.text import visible
from metadocs.entries.basis import Basis
from metadocs.entries.drop import Drop
from metadocs.entries.entry import Receipt
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.project import Project
from metadocs.scanner import Scanner

# `trust` asks only that agents be given an entry that a team repo already has.
Operation = Literal["add", "update", "retire", "merge", "trust"]
# A proposal names a project even when its entry belongs to none. No project has this label.
NO_PROJECT = Project("personal", "user")


@dataclass(frozen=True)
class Proposal:
    operation: Operation
    # Chosen before the reply is saved, so that applying it twice adds nothing twice.
    entry_id: str
    project: Project
    kind: str
    # For an update or a merge, only what changes. For a retirement, the `reason`.
    fields: dict[str, str]
    receipts: tuple[Receipt, ...]
    # Of the newest dialogue that it rests on.
    date: str
    origin: str
    # Why it must be held, where that is already known.
    hold: Hold | None = None
    # It comes from dialogue that was distilled before.
    redone: bool = False
    # The agent and short name of each session in the prompt. Its receipts may name none.
    sources: tuple[tuple[str, str], ...] = ()
    # For a finished entry, as from a pack. Its `fields` have a markdown `body`, not the kind's.
    expires: str = ""
    draft: bool = False
    # For one from a markdown file: its `source` and `source_sum`. An update may change only these.
    source_keys: dict[str, str] = field(default_factory=dict)
    # The person asked to see it first, even if nothing is wrong with it.
    for_review: bool = False
    # Empty where the dialogue behind its receipts made no edits.
    basis: Basis = field(default_factory=Basis)
    # The team that a new entry goes to once its work has landed. Until then it is at home.
    for_team: str = ""
    # For a merge: the entry that goes into `entry_id`, and what it said when the merge was held.
    absorbed_id: str = ""
    absorbed_claim: str = ""
    # For the commit, where no receipt shows why.
    reason: str = ""
    # Why it is to be dropped, where that is already known, or why it was.
    drop: Drop | None = None
    # Quotes that are not in the dialogue, each with the turn that it named. Never written.
    misquotes: tuple[Receipt, ...] = ()

    def held_for(self, code: HoldCode, text: str) -> "Proposal":
        """The first reason stays."""
        return replace(self, hold=self.hold or Hold(code, text))

    def as_json(self) -> dict[str, Any]:
        code, text = self.hold or (None, "")
        return {**msgspec.to_builtins(self), "hold": text, "hold_code": code}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Proposal":
        text = stored.get("hold")
        hold = Hold.from_stored(stored.get("hold_code"), text) if text else None
        proposal = msgspec.convert(stored | {"hold": None}, cls)
        return replace(proposal, hold=hold, date=min(proposal.date, clock.today()))

    @property
    def is_finished(self) -> bool:
        return "body" in self.fields

    @property
    def is_draft(self) -> bool:
        return self.draft or self.origin == "extractive"

    @property
    def text(self) -> str:
        quotes = (one.quote or "" for one in self.receipts)
        return "\n".join([*self.fields.values(), *quotes, *filter(None, [self.reason])])


def screened(proposal: Proposal, scanner: Scanner) -> Proposal:
    """The proposal without hidden characters or secrets. One that had a secret is to be held."""
    kinds: list[str] = []

    def clean(text: str) -> str:
        redacted, found = scanner.clean(visible(text))
        kinds.extend(found)
        return redacted

    fields = {name: clean(value) for name, value in proposal.fields.items()}
    receipts = tuple(
        replace(one, quote=one.quote and clean(one.quote)) for one in proposal.receipts
    )
    reason = clean(proposal.reason)
    misquotes = (
        replace(one, quote=scanner.redact(visible(one.quote or ""))) for one in proposal.misquotes
    )
    proposal = replace(proposal, misquotes=tuple(misquotes))
    hold = secret_hold(kinds[0]) if kinds else proposal.hold
    hold = hold and Hold(hold.code, scanner.redact(hold.text))
    return replace(proposal, fields=fields, receipts=receipts, hold=hold, reason=reason)


def secret_hold(kind: str) -> Hold:
    return Hold(HoldCode.SECRET, f"it held a secret ({kind}), which was redacted")

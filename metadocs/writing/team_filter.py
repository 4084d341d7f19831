"""What happens to everything that is written to a team repo, whoever writes it."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from metadocs.base.errors import Failure
from metadocs.base.text import one_line
from metadocs.entries import layout
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.proposal import Proposal
from metadocs.store.quotes import KeptQuote, bare
from metadocs.store.team import TeamRepo

_NAME_CHARS = 40


@dataclass(frozen=True)
class TeamFilter:
    team: TeamRepo
    local_paths: LocalPaths
    # The quotes that it has removed since the last commit, for the person to keep at home.
    taken_out: list[KeptQuote] = field(default_factory=list)

    def entry(self, entry: Entry, public: Iterable[Receipt]) -> Entry:
        """Without local paths, and without any quote that is not `public` already or allowed."""
        known, keeps_quotes = set(public), self.team.keeps_quotes
        private = [one for one in entry.receipts if one.quote and one not in known]
        if private and not keeps_quotes:
            self.taken_out.extend(KeptQuote(entry.id, replace(one, who="")) for one in private)
            entry = entry.without_receipts(private.__contains__)
            entry = entry.with_receipts(map(bare, self._signed(private, entry.origin)))
        return entry.rewritten(self.local_paths.scrub)

    def proposal(self, proposal: Proposal) -> Proposal:
        """In the words that would be written, so that it is compared and reviewed in those."""
        fields = {name: self.local_paths.scrub(value) for name, value in proposal.fields.items()}
        receipts = self._signed(proposal.receipts, proposal.origin)
        return replace(proposal, fields=fields, receipts=receipts)

    def _signed(self, receipts: Iterable[Receipt], origin: str) -> tuple[Receipt, ...]:
        """A receipt that loses its quote says whose session it was. A pack's was someone else's."""
        if self.team.keeps_quotes or origin.startswith("pack:"):
            return tuple(receipts)
        who = _as_plain_words(self.team.member_name(self.team.record.owner) or "")
        return tuple(replace(one, who=who) if one.quote else one for one in receipts)

    def refuse_personal(self, paths: Iterable[str]) -> None:
        if path := next(filter(layout.is_personal, paths), None):
            raise Failure(
                "personal_in_team",
                f"Nothing was saved: {path} is personal, and {self.team.root} is a team's repo.",
                "Write it with `metadocs remember --kind user`.",
            )


def _as_plain_words(name: str) -> str:
    """Less anything that markdown, or the reader of receipts, could act on."""
    kept = (one if unicodedata.category(one)[0] in "LMN" or one in "-'" else " " for one in name)
    return one_line("".join(kept))[:_NAME_CHARS].strip()

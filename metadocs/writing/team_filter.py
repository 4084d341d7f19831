"""What happens to everything that is written to a team repo, whoever writes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from metadocs.base.errors import Failure
from metadocs.entries import layout
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.proposal import Proposal
from metadocs.store.quotes import KeptQuote, bare
from metadocs.store.team import TeamRepo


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
            self.taken_out.extend(KeptQuote(entry.id, one) for one in private)
            entry = entry.without_receipts(private.__contains__)
            entry = entry.with_receipts(map(bare, private))
        return entry.rewritten(self.local_paths.scrub)

    def proposal(self, proposal: Proposal) -> Proposal:
        """In the words that would be written, so that it is compared and reviewed in those."""
        fields = {name: self.local_paths.scrub(value) for name, value in proposal.fields.items()}
        return replace(proposal, fields=fields)

    def refuse_personal(self, paths: Iterable[str]) -> None:
        if path := next(filter(layout.is_personal, paths), None):
            raise Failure(
                "personal_in_team",
                f"Nothing was saved: {path} is personal, and {self.team.root} is a team's repo.",
                "Write it with `metadocs remember --kind user`.",
            )

"""Keeping at home the quotes that a team does not get, for as long as their receipts last."""

from collections.abc import Iterable

from metadocs.base import jsonfile
from metadocs.entries.records import line_of_heirs
from metadocs.store import quotes
from metadocs.store.git_repo import GitRepo
from metadocs.store.quotes import KeptQuote, bare
from metadocs.store.team import TeamRepo
from metadocs.writing.committer import Committer, commit_message
from metadocs.writing.transaction import Transaction


def keep_quotes(team: TeamRepo, transaction: Transaction, taken_out: Iterable[KeptQuote]) -> None:
    """Before the team's commit, so that a crash between the two loses none."""
    home = team.home
    changed = {
        key
        for path, document in transaction.documents.items()
        for before in [team.document(path).entries]
        for key, entry in document.entries.items()
        if before.get(key) != entry
    }
    written = {
        key: one for each in transaction.documents.values() for key, one in each.entries.items()
    }
    stones = transaction.tombstones
    buried = {key for key, stone in stones.items() if stone.state != "restored"}

    def is_unwanted(quote: KeptQuote) -> bool:
        key = [quote.id, *line_of_heirs(quote.id, stones)][-1]
        if key in written:
            return bare(quote.receipt) not in written[key].receipts
        return key in buried

    files: dict[str, bytes | None] = {
        one.path: None for one in quotes.kept_for(home, {*changed, *buried}) if is_unwanted(one)
    }
    if new := [one for one in taken_out if one.id in written and not is_unwanted(one)]:
        # An entry that is on its way from home leaves its quotes in the history there.
        at_home = {
            (entry.id, receipt) for entry in home.all_entries() for receipt in entry.receipts
        }
        files |= {
            one.path: jsonfile.encode(one)
            for one in new
            if (one.id, one.receipt) not in at_home and not (home.root / one.path).exists()
        }
    if files:
        committer = Committer(GitRepo(home.root))
        with committer.locked():
            subject = f"memory: your quotes for the team {team.name}"
            committer.commit(files, commit_message(subject, "distiller", [], []))

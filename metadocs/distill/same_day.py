"""Which of two sessions of one day came first. A receipt has only the day, so the index says."""

from collections.abc import Mapping
from dataclasses import replace

from metadocs.base.database import Database
from metadocs.base.text import start_of_day
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.proposal import Proposal
from metadocs.index.sessions import sessions_named

_SPAN = """
    SELECT min(time), max(time) FROM members JOIN turns ON key = turn
    WHERE members.session = :session AND time >= :day AND time < :day + 86400
"""


def dropped_if_earlier(proposal: Proposal, known: Mapping[str, Entry], db: Database) -> Proposal:
    """For a change from sessions that had ended before one behind the entry began. By id."""
    changed = [known[key] for key in (proposal.entry_id, proposal.absorbed_id) if key in known]
    theirs = [one for entry in changed for one in entry.receipts if one.date == proposal.date]
    ours = [one for one in proposal.receipts if one.date == proposal.date] if theirs else []
    ends = [end for one in ours for _, end in _spans(db, one)]
    if ends and any(start > max(ends) for one in theirs for start, _ in _spans(db, one)):
        return replace(proposal, drop=Drop(DropCode.OUTDATED, "the entry rests on newer dialogue"))
    return proposal


def _spans(db: Database, receipt: Receipt) -> list[tuple[float, float]]:
    day = start_of_day(receipt.date)
    sessions = sessions_named(db, receipt.agent, receipt.session)
    rows = (db.rows(_SPAN, {"session": key, "day": day})[0] for key in sessions)
    return [(start, end) for start, end in rows if start is not None]

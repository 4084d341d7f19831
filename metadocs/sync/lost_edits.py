"""Putting an edit by hand that could not stand into its author's review queue."""

import time

from metadocs.base.text import utc_day
from metadocs.entries.entry import Entry
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.sync.merge.documents import LostEdit
from metadocs.writing.writer import Writer


def hold_lost_edit(writer: Writer, lost: LostEdit, project: Project) -> bool:
    """Whether it is new to the queue."""
    what = "changed in the same place" if lost.standing else "removed or moved"
    hold = Hold(HoldCode.LOST_EDIT, f"you edited it by hand while it was {what} on another clone")
    mine = Entry(lost.mine.path, writer.scanner.redact(lost.mine.raw)).with_id(lost.mine.id)
    proposal = Proposal(
        operation="update" if lost.standing else "add",
        entry_id=mine.id,
        project=project,
        kind=mine.kind,
        fields=dict(mine.fields),
        receipts=(),
        date=utc_day(time.time()),
        origin="person",
        hold=hold,
    )
    return writer.queue.hold(proposal, mine, hold, lost.standing)

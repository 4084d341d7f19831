"""Save the reply, commit, then dequeue. A crash between two of these costs no call."""

import json

from metadocs.distill.report import RunReport
from metadocs.entries.proposal import Proposal
from metadocs.index.backlog import Backlog, Batch
from metadocs.writing.writer import Paused, Writer


def save_reply(backlog: Backlog, batch: Batch, proposals: list[Proposal]) -> None:
    reply = json.dumps([one.as_json() for one in proposals], ensure_ascii=False)
    backlog.store(batch, "answered", reply=reply)


def apply_saved_replies(backlog: Backlog, writer: Writer, report: RunReport) -> None:
    for key, reply in backlog.saved_replies():
        proposals = [Proposal.from_json(one) for one in json.loads(reply)]
        try:
            verdicts = writer.propose(proposals, "distiller")
        except Paused:
            report.paused = True
            return
        for verdict in verdicts:
            report.count(verdict)
        backlog.finish(key)

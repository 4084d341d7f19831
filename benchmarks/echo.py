"""The echo check on a real set: what it costs in real entries, and what it stops.

  python -m benchmarks.echo SET CLONE

Each entry of the set's memory is proposed again on its own quotes, as if agents had been given
every entry of the other sessions. Then an agent recites each entry, and each sentence is proposed.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from itertools import count

from benchmarks.measure import METADOCS, scratch_world, time_process, verdict
from benchmarks.real_set import lay_out
from metadocs.base.language import sentences
from metadocs.base.paths import Paths
from metadocs.distill.dialogue import Turn
from metadocs.distill.echo import Echoes
from metadocs.entries.entry import Receipt
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import words_of
from metadocs.index.schema import open_index
from metadocs.index.sessions import dialogue_of, sessions_named
from metadocs.recall.served import Served
from metadocs.store.repo import Repo

DAY = "2026-01-01"


def outcome(turns, given, proposal):
    served = [
        Served(text, 0) for one in given for text in (words_of(one.title), one.recalled_words)
    ]
    judged = Echoes(turns, served, given, lambda: given).judged(proposal)
    return "dropped" if judged.drop else "held" if judged.hold else "applied"


def as_proposal(entry):
    fields = dict(entry.fields)
    return Proposal("add", "new", Project("p", "p"), entry.kind, fields, entry.receipts, DAY, "")


def found_afresh(db, entry, entries):
    numbers = count(1)
    turns = [
        Turn(next(numbers), True, role, DAY, text, agent, name, 1)
        for agent, name in dict.fromkeys((one.agent, one.session) for one in entry.receipts)
        for key in sessions_named(db, agent, name)
        for role, text in dialogue_of(db, key)
    ]
    others = [one for one in entries if one.sessions.isdisjoint(entry.sessions)]
    return outcome(turns, others, as_proposal(entry))


def recited(entry, entries):
    said = [("user", "What do we know about this?"), ("assistant", entry.prose)]
    turns = [
        Turn(n, True, role, DAY, text, "claude", "s", 1) for n, (role, text) in enumerate(said)
    ]
    for sentence in (one for one in sentences(entry.prose) if len(one.split()) > 3):
        receipt = Receipt(sentence, "assistant", "claude", "s", DAY)
        yield outcome(turns, entries, replace(as_proposal(entry), receipts=(receipt,)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set")
    parser.add_argument("clone")
    options = parser.parse_args()
    with scratch_world() as world:
        lay_out(options.set, options.clone, world, with_memory=True)
        time_process(world, *METADOCS, "init", world.repo, "--mine", "--engine", "extractive")
        time_process(world, *METADOCS, "index")
        entries = Repo(world.repo).all_entries()
        with world.in_use(), open_index(Paths.locate()) as db:
            afresh = Counter(found_afresh(db, one, entries) for one in entries)
    echoes = Counter(one for entry in entries for one in recited(entry, entries))
    return all(
        [
            verdict(f"real entries: {dict(afresh)}", "none dropped", not afresh["dropped"]),
            verdict(f"recited: {dict(echoes)}", "none applied", not echoes["applied"]),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())

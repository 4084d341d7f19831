import textwrap

import click

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.cli.context import json_option, load, scanner
from metadocs.cli.history import events_json, history_of, when_and_who
from metadocs.cli.output import complain, remark, say, say_json, say_line, say_table
from metadocs.cli.recall import open_outlet
from metadocs.distill.provenance import sources_of
from metadocs.entries.kinds import KINDS
from metadocs.index.schema import open_index
from metadocs.recall import PERSONAL, Hit, Outlet, Recall, ask
from metadocs.recall.checkouts import current_folder
from metadocs.recall.hit import UNMERGED, Freshness
from metadocs.recall.wrapper import index_line
from metadocs.store.memory import Located, Memory
from metadocs.store.project_names import not_among_projects
from metadocs.writing.review import ReviewQueue


@click.command("list")
@click.option("--project", metavar="NAME", help="This project only.")
@click.option("--kind", type=click.Choice(list(KINDS)), help="This kind only.")
@json_option
def list_entries(project: str | None, kind: str | None, as_json: bool) -> None:
    """List the entries, with their ids.

    \b
    metadocs list --project shop --kind bug
    """
    # With --json it is the person's own dump for a script, and no agent is sent to it.
    outlet = Outlet(*load(), to_person=True) if as_json else open_outlet()
    memory = Memory(outlet.paths, outlet.config)
    listed = memory.all_entries() if project is None else memory.entries_named(project)
    chosen = [one for one in listed if kind in (None, one.entry.kind)]
    hits = _checked(outlet, outlet.entries(memory, chosen, as_read=index_line))
    faults = (repo.fault_in(path) for repo in memory.repos for path in repo.all_paths())
    complain("Warning", [*memory.problems, *filter(None, faults)])
    if project is not None and not listed:
        remark(str(not_among_projects(outlet.paths, outlet.config, project)))
    if as_json:
        say_json([hit.as_json() for hit in hits], is_redacted=True)
    elif hits:
        say_table(["ID", "PROJECT", "KIND", "DATE", "TITLE"], map(_as_row, hits))
    elif listed:
        remark("No entries match.")
    elif project is None:
        remark("No entries yet. `metadocs run` distils your sessions.")
    _says_why_kept_back(outlet, hits)


@click.command()
@click.argument("entry_id", metavar="ID")
@json_option
def show(entry_id: str, as_json: bool) -> None:
    """Show an entry with its receipts, their dialogue, and its history.

    A receipt is a quote that the entry rests on. An id may be shortened to its end.

    \b
    metadocs show 6B1N0CW
    """
    outlet = open_outlet("show")
    memory = Memory(outlet.paths, outlet.config)
    found = _find(outlet.paths, memory, entry_id)
    [hit] = _checked(outlet, outlet.entries(memory, [found]))
    is_kept_back = _says_why_kept_back(outlet, [hit])
    history = [] if is_kept_back else history_of(memory, found.entry.id)
    with open_index(outlet.paths) as db:
        sources = [] if is_kept_back else sources_of(db, *found, scanner())
    hit = hit._replace(receipts=tuple(receipt for receipt, _ in sources))
    contexts = [turns for _, turns in sources]
    if as_json:
        context = [[{"role": role, "text": text} for role, text in turns] for turns in contexts]
        events = events_json(history, {found.entry.id: found.entry})
        say_json(hit.as_json() | {"context": context, "history": events})
        return
    about = [hit.kind, hit.date, hit.origin and f"origin {hit.origin}", *hit.marks, *hit.tags]
    say_line(hit.title, bold=True)
    say(f"{hit.id} in {hit.repo}/{hit.file}")
    say(", ".join(filter(None, about)))
    if hit.source:
        say_line(f"Imported from {hit.source}")
    if hit.is_stale:
        say_line(f"Stale: {hit.freshness.reason}")
    say(f"\n{hit.body}")
    for receipt, turns in sources:
        say(f"\n{receipt.render()}")
        if turns and not receipt.quote:
            say("    Its quote was not kept. This part of the session is closest to the entry:")
        for role, text in turns:
            say(textwrap.indent(f"[{role}] {text}", "    "))
    if history:
        say()
        rows = ((*when_and_who(step), step.reason) for step in history)
        say_table(["WHEN", "WHO", "DID", "WHY"], rows)


def _checked(outlet: Outlet, hits: list[Hit]) -> list[Hit]:
    """With their freshness, unless their words are kept back: a reason repeats some of them."""
    ids = [hit.id for hit in hits if outlet.to_person or not hit.withheld]

    def check(recall: Recall) -> dict[str, Freshness]:
        recall.project_at(current_folder())
        return recall.checker.by_id(ids)

    found = ask(outlet.paths, outlet.config, check) if ids else {}
    return [hit._replace(freshness=found.get(hit.id, hit.freshness)) for hit in hits]


def _as_row(hit: Hit) -> tuple[str, ...]:
    marks = hit.marks
    if hit.is_stale and not (hit.branch and hit.freshness.code == UNMERGED):
        marks.append("stale")
    title = hit.title + "".join(f" ({mark})" for mark in marks)
    return hit.short_id, hit.project or PERSONAL, hit.kind, hit.date or "", title


def _says_why_kept_back(outlet: Outlet, hits: list[Hit]) -> bool:
    """Whether the words of any were."""
    if outlet.to_person or not any(hit.withheld for hit in hits):
        return False
    what = "The memory is paused, so its text" if outlet.paused else "What is withheld from agents"
    remark(f"{what} is shown only on a terminal and on the page.")
    return True


def _find(paths: Paths, memory: Memory, typed: str) -> Located:
    """`digest` and `log` also print the ids of what is held or gone."""
    try:
        return memory.find(typed)
    except Failure as failure:
        if failure.problem.code != "unknown_id" or not typed:
            raise
        message, end = failure.problem.message, typed.upper()
    with ReviewQueue(paths) as queue:
        is_held = any(held.id.upper().endswith(end) for held in queue.waiting())
        is_dropped = any(held.id.upper().endswith(end) for held in queue.dropped())
    if is_held:
        remedy = "It is held for you. `metadocs review` shows it, and why."
    elif is_dropped:
        remedy = "It was dropped. `metadocs review --dropped` shows it, and why."
    elif any(key.upper().endswith(end) for one in memory.repos for key in one.tombstones()):
        remedy = f"It was removed. `metadocs log {end}` says why, and `restore` brings it back."
    else:
        remedy = "`metadocs list` shows the ids, and `metadocs search` finds entries by words."
    raise Failure("unknown_id", message, remedy)

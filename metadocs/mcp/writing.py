"""The tools that write. They propose, the one writer decides, and the reply says how it did."""

import re
from dataclasses import replace

from metadocs.base import clock
from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.base.text import one_line
from metadocs.config import Config
from metadocs.entries import layout
from metadocs.entries.entry import Entry, Receipt, compose
from metadocs.entries.ids import new_id, short_id
from metadocs.entries.project import Project
from metadocs.entries.proposal import NO_PROJECT, Proposal
from metadocs.entries.similarity import are_twins
from metadocs.index.privacy import ExcludedFolders, is_excluded
from metadocs.mcp.agent_note import MAX_CHARS, AgentNote, cleaned, not_stored
from metadocs.mcp.arguments import folder_and_name, working_folder
from metadocs.opening import open_writer
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory
from metadocs.store.project_names import not_among_projects
from metadocs.writing.agent_activity import note_write
from metadocs.writing.gate import Verdict
from metadocs.writing.writer import Paused

ACTOR = "agent"
# A shorter ending could fit an entry that the agent never saw.
_SHORTEST_ID = 6


def remember(paths: Paths, config: Config, note: AgentNote, where: str, agent: str) -> str:
    memory, today = _unless_paused(Memory(paths, config)), clock.today()
    project = _project(paths, config, memory, where)
    fields = note.fields(config.topics, Scanner.configured(config))
    proposal = Proposal("add", new_id(), NO_PROJECT, note.kind, fields, (), today, ACTOR)
    if note.is_personal:
        name = re.sub(r"[^a-z0-9_-]+", "-", agent.lower())[:32] or ACTOR
        reason = Receipt(note.reason(), "assistant", name, None, today)
        # To say an entry again is no evidence for it.
        proposal = replace(proposal, receipts=() if _has_twin(memory, proposal) else (reason,))
    elif project:
        proposal = replace(proposal, project=project)
    else:
        raise not_stored(
            "this folder is in no project",
            "Give `project`, or the scope `user` if it holds in all of the person's work.",
        )
    verdict = _decide(paths, config, memory, proposal)
    if verdict.outcome == "added" and verdict.entry:
        return f"Stored and live, as {verdict.entry.id} in {verdict.entry.path}."
    if verdict.twin_id:
        return _about_twin(Memory(paths, config).find(verdict.twin_id).entry, today)
    if verdict.outcome == "dropped":
        return f"Not stored: {verdict.reason}. Only the person can bring it back."
    return f"Not live: {_held(verdict)}"


def forget(paths: Paths, config: Config, typed_id: str, reason: str) -> str:
    reason = one_line(cleaned(reason))
    if not reason or len(reason) > MAX_CHARS:
        raise not_stored("`reason` is empty or too long", "Say briefly why it no longer holds.")
    if len(typed_id) < _SHORTEST_ID:
        raise not_stored("the id is too short", f"Give at least {_SHORTEST_ID} characters of it.")
    memory = _unless_paused(Memory(paths, config))
    _project(paths, config, memory, "")
    repo, entry = memory.find(typed_id)
    project = next((one for one in repo.projects() if one.label == entry.project), NO_PROJECT)
    if entry.project and project is NO_PROJECT:
        # A folder that was made by hand has no record yet.
        with memory.registry(Scanner.configured(config)) as registry:
            project = registry.named(entry.project) or registry.add_by_name(entry.project)
    today = clock.today()
    proposal = Proposal(
        "retire", entry.id, project, entry.kind, {"reason": reason}, (), today, ACTOR
    )
    verdict = _decide(paths, config, memory, proposal)
    if verdict.outcome in ("retired", "repeated"):
        undo = f"`metadocs restore {short_id(entry.id)}`"
        return f"Retired {entry.id}, so it is no longer recalled. The person can undo it: {undo}."
    if verdict.outcome == "dropped":
        return f"Not retired: {verdict.reason}."
    return f"Still live: its retirement {_held(verdict).removeprefix('it ')}"


def _decide(paths: Paths, config: Config, memory: Memory, proposal: Proposal) -> Verdict:
    with open_writer(paths, config, memory) as writer:
        try:
            [verdict] = writer.propose([proposal], ACTOR)
        except Paused:
            raise _paused() from None
    note_write(paths)
    return verdict


def _unless_paused(memory: Memory) -> Memory:
    """First of all, since looking up a project records it, and looking up an id tells of it."""
    if memory.is_paused():
        raise _paused()
    return memory


def _paused() -> Failure:
    return not_stored("the memory is paused", "The person ends that with `metadocs resume`.")


def _about_twin(twin: Entry, today: str) -> str:
    if twin.has_expired(today):
        return (
            f"Not stored: the person's own entry {twin.id} says the same, but it has expired and "
            f"is not recalled. They can renew it: `metadocs edit {short_id(twin.id)}`."
        )
    return (
        f"Nothing was added: the live entry {twin.id} says the same, and is unchanged. "
        "If it is wrong, `forget` it, then call again."
    )


def _held(verdict: Verdict) -> str:
    state = "is held" if verdict.outcome == "held" else "was already held"
    return (
        f"it {state} for the person's review, because {verdict.reason}. "
        "Tell them that `metadocs review` shows it."
    )


def _has_twin(memory: Memory, proposal: Proposal) -> bool:
    entry = compose(layout.USER_FILE, {"kind": proposal.kind}, proposal.fields, ())
    return any(
        are_twins(entry.fingerprint, one.fingerprint) for one in memory.home.entries_of(None)
    )


def _project(paths: Paths, config: Config, memory: Memory, where: str) -> Project | None:
    """Refuses a call from or about a place whose dialogue the person keeps out."""
    folder, name = folder_and_name(where)
    folders = dict.fromkeys((working_folder(), folder))
    if not any(map(ExcludedFolders(config.excluded_folders).covers, folders)):
        with memory.registry(Scanner.configured(config)) as registry:
            projects = [registry.project_here(one) for one in folders]
            if name:
                projects.append(registry.named(name))
        if name and not projects[-1]:
            raise not_among_projects(paths, config, name)
        if not any(one and is_excluded(one, config) for one in projects):
            return projects[-1]
    raise not_stored("the person keeps this project out of the memory", "Do not try again.")

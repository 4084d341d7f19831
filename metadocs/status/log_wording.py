"""Runs and the steps of history as a person would tell them, for commands and for the page."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from metadocs.base.text import counted
from metadocs.distill.report import COUNTS
from metadocs.entries import layout
from metadocs.store.timeline import Step
from metadocs.writing.going_back import REFUSED, WENT_BACK
from metadocs.writing.undo import commits_undone
from metadocs.writing.unmerged import WaitingBranch

_VERBS = {
    "add": "added",
    "update": "updated",
    "confirm": "confirmed",
    "edit": "edited",
    "move": "moved",
    "rename": "renamed a project",
    "merge": "merged projects",
    "retire": "retired",
    "forget": "forgot",
    "delete": "deleted",
    "restore": "restored",
    "pin": "pinned",
    "unpin": "unpinned",
    "pause": "paused distilling",
    "resume": "resumed distilling",
    "rules": "changed the rules for exclusions and secrets",
    "init": "started the memory",
    "trust": "approved",
    "distrust": "rejected",
    "share": "shared entries with a team",
    "join": "joined a team",
    "leave": "left a team",
    "sync": "merged changes from elsewhere",
}
_ONE_COMMAND_SECONDS = 60
_BRANCHES_NAMED = 5


def changes_in_words(counts: Mapping[str, int]) -> list[str]:
    """All that a run counted, but for its calls."""
    return [f"{counts[name]:,} {name}" for name in COUNTS[1:] if counts.get(name)]


def describe_skipped(skipped: Counter[str]) -> str:
    return "; ".join(f"{counted(count, 'session')}: {why}" for why, count in skipped.most_common())


def waiting_in_words(waiting: Sequence[WaitingBranch]) -> str:
    changes, entries = sum(one.changes for one in waiting), sum(one.entries for one in waiting)
    amounts = [counted(changes, "change")] if changes else []
    if entries:
        amounts.append(f"{counted(entries, 'entry', 'entries')} for a team")
    branches = ", ".join(f"{one.branch} ({one.project})" for one in waiting[:_BRANCHES_NAMED])
    if others := waiting[_BRANCHES_NAMED:]:
        branches += f" and {len(others):,} more"
    return f"{' and '.join(amounts)}, on {branches}. `metadocs review --waiting` has the list"


def waiting_as_json(waiting: Sequence[WaitingBranch]) -> dict[str, object]:
    total = sum(one.changes + one.entries for one in waiting)
    return {"waiting": total, "waiting_for": list(map(asdict, waiting))}


def is_sharing(step: Step) -> bool:
    """Whether an entry that was there already has only moved to a team's repo."""
    return (step.operation, step.reason) == ("add", "shared")


def is_told_by_its_verb(step: Step) -> bool:
    """Whether its reason only marks what kind of step it is."""
    return bool(step.entry_id) and verb_of(step) != _VERBS.get(step.operation, step.operation)


def verb_of(step: Step) -> str:
    if is_sharing(step):
        return "shared"
    if step.operation == "undo" or commits_undone(step.reason):
        return "undid a change to" if step.entry_id else "undid a change"
    if step.operation == "edit" and step.reason.startswith(WENT_BACK):
        return "went back to an earlier version of"
    if (step.operation, step.reason) == ("edit", REFUSED):
        return "refused a change to"
    if step.operation == "init" and (step.root / layout.TEAM_RECORD).exists():
        return "started a team"
    return _VERBS.get(step.operation, step.operation)


def without_repeats(steps: Iterable[Step]) -> list[Step]:
    """A command such as `share` makes several commits, in two repos. It is told once."""
    kept: list[Step] = []
    told: dict[tuple[str, str, str], float] = {}
    for step in steps:
        if step.operation in ("share", "join", "leave", "rename", "merge") and not step.entry_id:
            act = (step.operation, step.teammate, step.reason)
            if act in told and abs(told[act] - step.time) < _ONE_COMMAND_SECONDS:
                continue
            told[act] = step.time
        kept.append(step)
    return kept

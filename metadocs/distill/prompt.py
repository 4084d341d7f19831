"""Putting a prompt together, under a tag that nothing in it can forge."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from metadocs.base.markers import FIRST_LINE
from metadocs.base.templates import render
from metadocs.base.text import digest, visible
from metadocs.distill.dialogue import Turn
from metadocs.distill.grammar import reply_grammar
from metadocs.distill.work_blocks import work_blocks
from metadocs.engines import Prompt
from metadocs.entries.entry import Entry
from metadocs.entries.kinds import KINDS
from metadocs.entries.project import Project
from metadocs.scanner import Scanner

_TIME_EVERY_SECONDS = 1_800


@dataclass(frozen=True)
class Request:
    """A prompt, and what is needed to check its reply."""

    prompt: Prompt
    tag: str
    project: Project
    # By handle.
    known: Mapping[str, Entry]
    turns: Sequence[Turn]
    # The same, among the work that lies just outside the call.
    with_neighbours: Sequence[Turn] = ()

    @property
    def sources(self) -> tuple[tuple[str, str], ...]:
        """The agent and name of each session."""
        return tuple(dict.fromkeys((turn.agent, turn.session) for turn in self.turns))


def instructions(topics: Sequence[str]) -> str:
    return render("prompts", "instructions.md.j2", kinds=KINDS, topics=topics)


def build_request(
    project: Project,
    sessions: Sequence[Sequence[Turn]],
    topics: Sequence[str],
    scanner: Scanner,
    *,
    known: Sequence[Entry] = (),
    work_room: int = 0,
    complaint: str = "",
    is_ahead: bool = False,
) -> Request:
    handles = {f"e{number}": entry for number, entry in enumerate(known, start=1)}
    # The dialogue was redacted when it was indexed, but a person can type a secret into an entry.
    shown = [
        (handle, entry.kind, scanner.redact(visible(_with_its_day(entry))))
        for handle, entry in handles.items()
    ]

    work, times = work_blocks(sessions, work_room), _times(sessions)
    turns = [turn for session in sessions for turn in session]
    first_day = min(turn.date for turn in turns if turn.is_new)
    is_past = any(entry.last_receipt_day > first_day for entry in known)

    def text(tag: str) -> str:
        return render(
            "prompts",
            "dialogue.txt.j2",
            first_line=FIRST_LINE,
            project=project.label,
            tag=tag,
            known=shown,
            sessions=sessions,
            work=work,
            times=times,
            is_past=is_past,
            is_ahead=is_ahead,
            complaint=complaint,
        )

    tag = unforgeable_tag(text(""))
    grammar = reply_grammar(tag, {handle: entry.kind for handle, entry in handles.items()})
    return Request(Prompt(instructions(topics), text(tag), grammar), tag, project, handles, turns)


def unforgeable_tag(content: str) -> str:
    tags = (digest(content, str(attempt))[:8] for attempt in count())
    return next(tag for tag in tags if tag not in content)


def as_fields(entry: Entry) -> str:
    """As a reply would write them."""
    return "\n".join(
        name + (":\n" if "\n" in text else ": ") + text for name, text in entry.fields.items()
    )


def _with_its_day(entry: Entry) -> str:
    return f"{as_fields(entry)}\n(as of {entry.day})" if entry.day else as_fields(entry)


def _times(sessions: Sequence[Sequence[Turn]]) -> dict[int, str]:
    """In UTC, for each turn that starts a session or comes a while after the last one shown."""
    times = {}
    for turns in sessions:
        shown = 0.0
        for turn in turns:
            if abs(turn.time - shown) >= _TIME_EVERY_SECONDS:
                shown = turn.time
                times[turn.number] = time.strftime("%H:%M", time.gmtime(shown))
    return times

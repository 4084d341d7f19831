"""What every reader returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from metadocs.base.errors import Problem
from metadocs.sources.work import SeenWork

Role = Literal["user", "assistant"]
OnError = Callable[[OSError], None]


@dataclass
class Message:
    # The same in every copy of the message, so that a fork repeats nothing.
    uid: str
    role: Role
    text: str
    time: float


@dataclass
class Exchange:
    """A finished stretch of dialogue: what the person said, and the final answer if one came."""

    messages: list[Message]
    folder: str
    attended: bool
    # Where the agent records it: the repository's URL, or the checkout that a work tree was made
    # from. It names a project whose folder is gone.
    remote: str = ""
    work: SeenWork = field(default_factory=SeenWork)
    # A person asked for it without words of their own: by a stock prompt, or a schedule.
    ordered: bool = False
    # The agent says that it took this from another session, under new ids.
    copied: bool = False


@dataclass
class Reading:
    """One session. One with no id only carries news about its store."""

    session_id: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    # Who held the session, if not the reader's own agent.
    agent: str = ""
    # Set when this is the whole session as one kind of store has it. The same session in another
    # kind of store has other ids, and is then matched by its text.
    layout: str = ""
    # It starts at a cursor, and so is only the end of the session.
    partial: bool = False
    # Where to go on from next time, in the reader's own terms. Empty means from the start.
    cursor: str = ""
    # Messages that have turned out not to be dialogue, such as those of an abandoned branch.
    withdrawn: list[str] = field(default_factory=list)
    # When to read again even if nothing changes, because a turn in progress is then given up on.
    settles_at: float | None = None
    # Problems stand until the file is read without them. Notices are said once.
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)


class Store(NamedTuple):
    """A file that holds sessions. A change to one of its `others` is a change to it."""

    path: str
    others: tuple[str, ...] = ()


# Takes a store, the last cursor and the present time. May raise OSError.
Read = Callable[[Store, str, float], Iterable[Reading]]


@dataclass(frozen=True)
class Source:
    agent: str
    # Raise this when the reader learns a new shape: every store is then read again.
    version: int
    # Where the agent keeps its sessions, and the variables that move them.
    roots: Callable[[], Iterable[Path]]
    variables: tuple[str, ...]
    # Lists the stores under some roots, and passes on the error of a folder that it cannot list.
    find: Callable[[list[str], OnError], Iterable[Store]]
    read: Read
    # A copy of other agents' sessions, used only for those that are not known otherwise.
    second_hand: bool = False
    # Its own copies keep their ids or are marked, so the same words elsewhere were said again.
    marks_copies: bool = False

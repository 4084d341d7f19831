"""GitHub Copilot Chat in VS Code: a file to a session, as a log of changes or earlier as JSON."""

from collections.abc import Iterator
from pathlib import Path

from metadocs.sources import places
from metadocs.sources.conversation import Conversation, drift
from metadocs.sources.logfile import drop_unknown_lines, feed
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.readers.copilot_chat.changes import ChangeLog
from metadocs.sources.readers.copilot_chat.requests import take_session
from metadocs.sources.readers.copilot_chat.workspace import folders_of
from metadocs.sources.whole_json import feed_whole

_CHATS = "chatSessions"
_FILE_NAME = r"[0-9a-f]{8}-[\w-]+\.jsonl?"


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [user] = places.narrowed(root, "User")
        [storage] = places.narrowed(user, "workspaceStorage")
        folders = [f"{entry.path}/{_CHATS}" for entry in places.listing(storage, on_error)]
        folders.append(f"{user}/globalStorage/emptyWindowChatSessions")
        for folder in (*folders, *places.narrowed(user, _CHATS)):
            yield from map(Store, places.files_under(folder, 0, _FILE_NAME, on_error))


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    path = Path(store.path)
    conversation = Conversation(path.stem, path.stat().st_mtime)
    log = ChangeLog()
    if path.suffix == ".jsonl":
        report = feed(store.path, conversation, log.take)
        # What is unknown is said below.
        drop_unknown_lines(report)
    else:
        report = feed_whole(path, lambda whole: log.take({"kind": 0, "v": whole}))
    take_session(conversation, log, folders_of(path.parent.parent, log.session))
    if (log.drifted or conversation.drifted) and not report.problems:
        report.problems.append(drift(store.path, "some of the session is"))
    return [conversation.reading(now), report]


SOURCE = Source(
    "copilot-chat",
    1,
    places.editor_folders,
    places.EDITOR_VARIABLES,
    _find,
    _read,
    marks_copies=True,
)

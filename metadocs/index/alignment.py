"""Recognising turns that come again under other ids, from another store or a rewritten one."""

import re
import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable

from metadocs.base.database import Database
from metadocs.index.turn_ids import add_ids
from metadocs.sources import Exchange, Message


def reuse_known_ids(
    db: Database,
    agent: str,
    session: int,
    exchanges: list[Exchange],
    clean: Callable[[str], str],
    several_stores: bool,
) -> None:
    """Give each such message the id of its stored turn. Within one store, its time must agree."""
    stored = db.rows(
        "SELECT uid, role, time, text, key FROM members JOIN turns ON key = members.turn "
        "LEFT JOIN texts ON texts.turn = key WHERE members.session = ? AND +agent = ? "
        "ORDER BY position",
        [session, agent],
    )
    # A copy may have been stored under the time when it was made.
    timeless = several_stores or all(exchange.copied for exchange in exchanges[:1])
    present = {message.uid for exchange in exchanges for message in exchange.messages}
    spare: dict[tuple[object, ...], deque[int]] = defaultdict(deque)

    def gist(role: str, time: float, text: str) -> tuple[object, ...]:
        return role, timeless or time, "".join(text.split())

    for place, (uid, role, time, text, _) in enumerate(stored):
        if uid not in present and text:
            spare[gist(role, time, text)].append(place)
    if not spare:
        return
    place_of = {row["uid"]: place for place, row in enumerate(stored)}
    for exchange in exchanges:
        follows = None
        for message in exchange.messages:
            found = place_of.get(message.uid)
            if found is None:
                alike = spare[gist(message.role, message.time, clean(message.text))]
                while alike and stored[alike[0]]["uid"] in present:
                    alike.popleft()
                found = alike.popleft() if alike else None
            if found is None and several_stores and follows is not None:
                after = stored[follows + 1 : follows + 2]
                if after and after[0]["uid"] not in present and _is_same_answer(after[0], message):
                    found = follows + 1
            if found is not None and message.uid != stored[found]["uid"]:
                add_ids(db, agent, {message.uid: stored[found]["key"]})
                message.uid = stored[found]["uid"]
                present.add(message.uid)
            follows = found


def _is_same_answer(stored: sqlite3.Row, message: Message) -> bool:
    """Two stores may word one answer a little differently. Quite other text is another answer."""
    old, new = (set(re.findall(r"\w+", text)) for text in (stored["text"] or "", message.text))
    alike = 2 * len(old & new) > min(len(old), len(new))
    return alike and stored["role"] == message.role == "assistant"

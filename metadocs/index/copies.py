"""Recognising history that another session holds under other ids: a fork's, or an import's.

The same words are not enough, since people repeat themselves. Two sessions of a project must first
prove to be related. A message that they share is then a copy if a reader marked it as one, or if
its time is the same.
"""

import json
import sqlite3
from collections.abc import Container
from difflib import SequenceMatcher
from typing import NamedTuple

from metadocs.base.database import Database
from metadocs.sources import Message

# Two sessions with an answer this long in common, word for word, are taken to be related.
_TELLING_CHARS = 60

# The sessions that hold the most of these answers. Of a common one, only the latest are looked at.
_LIKELY_ORIGINS = """
    SELECT members.session FROM json_each(:answers) AS answer
    CROSS JOIN turn_hashes AS hashed ON hashed.turn IN (
        SELECT turn FROM turn_hashes WHERE hash = json_extract(answer.value, '$[0]')
        ORDER BY turn DESC LIMIT 20
    )
    CROSS JOIN turns ON turns.key = hashed.turn
    CROSS JOIN members ON members.turn = turns.key AND members.session != :session
    CROSS JOIN sessions ON sessions.key = members.session AND sessions.project = :project
    WHERE hashed.copied OR json_extract(answer.value, '$[1]') OR (
        turns.agent IS NOT :marks_copies AND turns.time = json_extract(answer.value, '$[2]')
    )
    GROUP BY 1 ORDER BY sum(json_extract(answer.value, '$[3]')) DESC, 1 LIMIT 3
"""
_TURNS = """
    SELECT key, agent, time, hash, copied,
        EXISTS (SELECT 1 FROM members WHERE turn = key AND session = ?2) AS shared
    FROM members JOIN turns ON key = members.turn JOIN turn_hashes ON turn_hashes.turn = key
    WHERE members.session = ?1 ORDER BY position
"""


class HashedMessage(NamedTuple):
    message: Message
    hash: int
    copied: bool


class Newcomer(NamedTuple):
    """The session that is being stored."""

    key: int
    agent: str
    project: str
    marks_copies: bool
    # Whether the messages start at its opening.
    is_whole: bool


def find_originals(
    db: Database, session: Newcomer, said: list[HashedMessage], known: Container[str]
) -> dict[str, int]:
    """The stored turn of each message that is not `known` by its id, but is a copy."""
    answers = [
        (one.hash, one.copied, one.message.time, len(one.message.text))
        for one in said
        if one.message.role == "assistant" and one.message.uid not in known
    ]
    if not answers:
        return {}
    parameters = {
        "answers": json.dumps(answers),
        "session": session.key,
        "project": session.project,
        "marks_copies": session.agent if session.marks_copies else None,
    }
    originals: dict[str, int] = {}
    for (origin,) in db.rows(_LIKELY_ORIGINS, parameters):
        taken = set(originals.values())
        for one, turn in _copies(session, said, db.rows(_TURNS, [origin, session.key])):
            if one.message.uid not in known and not turn["shared"] and turn["key"] not in taken:
                originals.setdefault(one.message.uid, turn["key"])
    return originals


def _copies(
    session: Newcomer, said: list[HashedMessage], stored: list[sqlite3.Row]
) -> list[tuple[HashedMessage, sqlite3.Row]]:
    matcher = SequenceMatcher(None, [one.hash for one in said], [one["hash"] for one in stored])
    copies, related = [], False
    for here, there, size in matcher.get_matching_blocks():
        run = list(zip(said[here : here + size], stored[there : there + size], strict=True))
        opens_both = session.is_whole and here == there == 0 and size > 1
        telling = any(_is_telling(one.message) for one, _ in run)
        related |= opens_both or telling or any(turn["shared"] for _, turn in run)
        for one, turn in run:
            unmarked = not session.marks_copies if turn["agent"] == session.agent else telling
            if one.copied or turn["copied"] or (unmarked and turn["time"] == one.message.time):
                copies.append((one, turn))
    return copies if related else []


def _is_telling(message: Message) -> bool:
    return message.role == "assistant" and len(message.text) >= _TELLING_CHARS

"""The tools that read: entries in their wrappers, with their sources, within a budget."""

from collections.abc import Sequence

from metadocs.base.errors import Failure
from metadocs.base.text import counted, one_line, shorten, size_in_bytes
from metadocs.entries.wrapper_tags import INDEX
from metadocs.hooks.moments import BYTES_PER_TOKEN
from metadocs.mcp.arguments import folder_and_name, require_query, working_folder
from metadocs.recall import Hit, Recall
from metadocs.recall.wrapper import enclose, index_line, inert, wrap

DEFAULT_TOKENS = 2_000
FEWEST_TOKENS = 100
# Agents cut a tool's answer off at about 10,000.
MOST_TOKENS = 8_000
_MOST_HITS = 10
_QUOTE_CHARS = 160
_PREFERENCES = "preferences"


def recall(memory: Recall, query: str, project: str, kind: str | None, max_tokens: int) -> str:
    require_query(query)
    folder, name = folder_and_name(project)
    if name and not memory.project_named(name):
        raise memory.unknown_project(name)
    hits = memory.search(query, memory.project_at(folder), name, kind, _MOST_HITS)
    room = min(max(max_tokens, FEWEST_TOKENS), MOST_TOKENS) * BYTES_PER_TOKEN
    found = within(hits, room) or "Nothing in the memory matches."
    noted = "\n\n".join([found, *(f"Note: {notice}" for notice in memory.notices)])
    return found if size_in_bytes(noted) > room else noted


def list_topics(memory: Recall) -> str:
    counts = {_PREFERENCES: len(memory.preferences())} | dict.fromkeys(memory.config.topics, 0)
    counts |= memory.topics()
    lines = (
        f"{one_line(name)}: {counted(count, 'entry', 'entries')}" for name, count in counts.items()
    )
    return enclose(INDEX, {"of": "topics"}, shorten(inert("\n".join(lines)), MOST_TOKENS))


def read(memory: Recall, entry_id: str, topic: str) -> str:
    if bool(entry_id) == bool(topic):
        raise Failure("wrong_call", "Give either `id` or `topic`.", "`recall` shows the ids.")
    # So that freshness is judged against this checkout.
    memory.project_at(working_folder())
    hits = [memory.get(entry_id)] if entry_id else memory.topic(topic)
    if not hits and topic.lower() == _PREFERENCES:
        hits = memory.preferences()
    elif not hits and topic.lower() not in memory.config.topics:
        raise Failure("unknown_topic", f"No topic is called {topic}.", "See `list_topics`.")
    return within(hits, MOST_TOKENS * BYTES_PER_TOKEN) or "The topic is empty."


def within(hits: Sequence[Hit], room: int) -> str:
    """At most `room` bytes: the first entries whole, then a line for each of the rest."""
    whole = [wrap(_with_sources(hit), every_label=True) for hit in hits]
    if size_in_bytes(everything := "\n".join(whole)) <= room:
        return everything
    room -= size_in_bytes(_left_out(len(hits))) + 1
    parts: list[str] = []
    for text in whole:
        if size_in_bytes("\n".join([*parts, text])) > room:
            break
        parts.append(text)
    parts = parts or _cut_to_fit(hits[0], room)
    rest = [index_line(hit) for hit in hits[len(parts) :]]
    listed = 0
    while (
        listed < len(rest)
        and size_in_bytes("\n".join([*parts, _index(rest[: listed + 1])])) <= room
    ):
        listed += 1
    more = len(rest) - listed
    parts += [_index(rest[:listed]), _left_out(more) if more else ""]
    return "\n".join(filter(None, parts))


def _cut_to_fit(hit: Hit, room: int) -> list[str]:
    limit = min(len(hit.title) + len(hit.body), room)
    while limit > 1 and (over := size_in_bytes(wrap(hit, limit, every_label=True)) - room) > 0:
        limit -= max(over // 4, 1)
    return [wrap(hit, limit, every_label=True)] if limit > 1 else []


def _with_sources(hit: Hit) -> Hit:
    lines = [
        "Source: "
        + (f'"{shorten(one.quote, _QUOTE_CHARS)}" ' if one.quote else "")
        + f"({one.role}, {' '.join(filter(None, (one.agent, one.session)))}, {one.date})"
        for one in hit.receipts
    ]
    return hit._replace(body="\n".join([hit.body, "", *lines, f"File: {hit.file}"]))


def _index(lines: Sequence[str]) -> str:
    return enclose(INDEX, {"of": "more entries, for `read`"}, "\n".join(lines)) if lines else ""


def _left_out(count: int) -> str:
    return f"{count:,} more did not fit."

"""Which work an operation rests on. Code decides that from where its quotes are."""

from collections.abc import Sequence

from metadocs.base.work import Work
from metadocs.distill.dialogue import Turn
from metadocs.entries.basis import MOST_COMMITS, MOST_FILES, Basis

# A thing is often agreed a few exchanges before it is built, and explained or confirmed after.
NEARBY_TURNS = 8


def basis_of(quoted: Sequence[Turn], turns: Sequence[Turn], text: str) -> Basis:
    """`turns` are the prompt's with their neighbours, and `text` is what the operation says."""
    if not quoted:
        return Basis()
    last = max(quoted, key=lambda turn: (turn.is_new, turn.time))
    session = [one for one in turns if (one.agent, one.session) == (last.agent, last.session)]
    places = [place for place, turn in enumerate(session) if turn in quoted]
    # What a person asks for is done in the answer.
    start, stop = places[0], places[-1] + (2 if session[places[-1]].role == "user" else 1)
    behind = (
        _changes_in(session[start:stop])
        or [one for one in _changes_in(session) if _named_in(text, one.files)]
        or _changes_in(session[stop : stop + NEARBY_TURNS])[:1]
        or _changes_in(session[max(start - NEARBY_TURNS, 0) : start])[-1:]
    )
    if not behind:
        return Basis()
    branch = behind[-1].branch
    on_branch = [one for one in _changes_in(session) if one.branch == branch]
    behind = [one for one in behind if one.branch == branch]
    # The edits may have been committed only some exchanges later.
    later = on_branch[on_branch.index(behind[-1]) :]
    committed = [*behind, *[one for one in later if one.commits][:1]]
    commits = [one.id for work in committed for one in work.commits if one.id]
    edited = [path for work in behind for path in work.files]
    named = _named_in(text, [path for work in on_branch for path in work.files])
    files = tuple(dict.fromkeys([*named, *edited]))[:MOST_FILES]
    return Basis(files, branch, tuple(dict.fromkeys(reversed(commits)))[:MOST_COMMITS])


def _changes_in(turns: Sequence[Turn]) -> list[Work]:
    return [one.work for one in turns if one.work and (one.work.files or one.work.commits)]


def _named_in(text: str, paths: Sequence[str]) -> list[str]:
    return [path for path in paths if path.rpartition("/")[2] in text]

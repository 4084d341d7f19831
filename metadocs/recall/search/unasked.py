"""Whether an entry is sure enough to be given unasked. A wrong one costs more than a miss."""

from collections.abc import Iterable

from metadocs.recall.cache import Cache
from metadocs.recall.search import error_texts, keywords
from metadocs.recall.search.terms import without_folders
from metadocs.recall.selection import EntryFilter

_MOST = 3
# An entry bears on a text if its score is this much, and this share of the most that is possible,
_LEAST_SCORE = 1.5
_LEAST_SHARE = 0.21
# is this close to that of the best entry,
_NEAR_BEST = 0.85
# and its title or tags have this many of the text's words.
_IN_HEADING = 2
# Of an error that was another project's.
_FOREIGN_WORDS = 6
_MOST_LINES_ASKED = 4


def bearing_on(cache: Cache, text: str, entries: EntryFilter) -> list[int]:
    """The entries that are clearly about what the text is about, the surest first."""
    # All of a project's paths have much the same folders.
    found = keywords.matches(cache, without_folders(text))
    least = max(_LEAST_SCORE, _LEAST_SHARE * found.weight)
    scores = {key: match.score for key, match in found.by_key.items() if match.score >= least}
    keys = sorted(entries.among("key", scores).keys(), key=lambda key: -scores[key])[:_MOST]
    close = [key for key in keys if scores[key] >= _NEAR_BEST * scores[keys[0]]]
    return [key for key in close if keywords.in_heading(cache, key, found.words) >= _IN_HEADING]


def with_error_in(
    cache: Cache, text: error_texts.Printed, entries: EntryFilter, scopes: Iterable[str]
) -> list[int]:
    """The entries whose error the text shows, the surest first."""
    near = {"", *scopes}
    sureness: dict[int, tuple[bool, int, str]] = {}
    tagged: dict[str, set[int]] = {}
    columns, source = "key, scope, coalesce(date, ''), sort, anchor, words", "errors JOIN entries"
    possible = entries.among("anchor", text.words).rows(columns, f"{source} ON key = entry")
    for key, scope, date, *stored in possible:
        sign, is_near = error_texts.Sign(*stored), scope in near
        length = 0
        if sign.sort == error_texts.MESSAGE:
            length = text.repeats(sign)
        elif is_near and sign.sort == error_texts.TEST:
            length = 1 if text.reports_with(sign) else 0
        elif is_near:
            for line in text.reports_with(sign):
                tagged.setdefault(line, set()).add(key)
        if length >= (1 if is_near else _FOREIGN_WORDS):
            sureness[key] = max((is_near, length, date), sureness.get(key, (False, 0, "")))
    keys = sorted(sureness, key=sureness.__getitem__, reverse=True)
    # A tag alone proves little, so the rest of its line must agree.
    for line in list(tagged)[:_MOST_LINES_ASKED]:
        keys += bearing_on(cache, line, entries.among("key", tagged[line]))
    return list(dict.fromkeys(keys))

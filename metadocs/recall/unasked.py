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
_LINES_AT_EACH_END = 4
# An entry that is also about an open file needs less: to be among the best matches, and this close.
_NEAR_BEST_WITH_FILE = 0.6
# With fewer words, a prompt says nothing of its subject.
_SUBJECT_WORDS = 4


def bearing_on(cache: Cache, text: str, entries: EntryFilter) -> list[int]:
    """The entries that are clearly about what the text is about, the surest first."""
    # All of a project's paths have much the same folders.
    found = keywords.matches(cache, without_folders(text))
    least = max(_LEAST_SCORE, _LEAST_SHARE * found.weight)
    return _best(cache, found, entries, least, _NEAR_BEST)


def subjects_of(cache: Cache, prompt: str, entries: EntryFilter) -> list[int] | None:
    """The entries that a prompt, however long, may be about. None if it says too little."""
    found = keywords.matches(cache, without_folders(prompt))
    keys = _best(cache, found, entries, _LEAST_SCORE, _NEAR_BEST_WITH_FILE)
    return keys if keys or len(found.words) >= _SUBJECT_WORDS else None


def _best(
    cache: Cache, found: keywords.Matches, entries: EntryFilter, least: float, near_best: float
) -> list[int]:
    scores = {key: match.score for key, match in found.by_key.items() if match.score >= least}
    keys = sorted(entries.among("key", scores).keys(), key=lambda key: -scores[key])[:_MOST]
    close = [key for key in keys if scores[key] >= near_best * scores[keys[0]]]
    return [key for key in close if keywords.in_heading(cache, key, found.words) >= _IN_HEADING]


def with_error_in(
    text: error_texts.Printed, entries: EntryFilter, scopes: Iterable[str]
) -> list[int]:
    """The entries whose error the text repeats, the surest first."""
    near = {"", *scopes}
    sureness: dict[int, tuple[bool, int, str]] = {}
    columns = "key, scope, coalesce(date, ''), is_test, anchor, words"
    possible = entries.among("anchor", text.words)
    for key, scope, date, *sign in possible.rows(columns, "errors JOIN entries ON key = entry"):
        is_near, length = scope in near, text.repeats(error_texts.Sign(*sign))
        if length >= (1 if is_near else _FOREIGN_WORDS):
            sureness[key] = max((is_near, length, date), sureness.get(key, (False, 0, "")))
    return sorted(sureness, key=sureness.__getitem__, reverse=True)


def bearing_on_reports(cache: Cache, text: error_texts.Printed, entries: EntryFilter) -> list[int]:
    """The best for each report of an error, which an entry may tell in other words."""
    lines = text.reports()
    del lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END]
    reports = [*lines, *text.passages()]
    return [key for report in reports for key in bearing_on(cache, report, entries)[:1]]

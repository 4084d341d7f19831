"""Changing an entry's text. Whatever is refused, what was typed stays in the form."""

import re
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from starlette.responses import Response

from metadocs.base.errors import Failure, Problem
from metadocs.base.text import one_line
from metadocs.entries import document
from metadocs.entries.entry import Entry
from metadocs.entries.markdown import escape_line
from metadocs.web import diffs
from metadocs.web.cards import is_kept_from_team, team_of
from metadocs.web.visit import Visit, status_for
from metadocs.writing import operations
from metadocs.writing.going_back import WENT_BACK

_HEAD = re.compile(r"[^\n]*\n?(?:\s*<!--\s*metadocs\s[^>]*-->)?")
# The heading, the comment and a blank one, which the editor does not show.
_LINES_ABOVE_TEXT = 3
_STALE = Problem(
    "edit_stale",
    "Not saved: the entry has changed since you opened it.",
    "Your text is kept below. Take in what is new, then save again.",
)
_GONE = Problem(
    "edit_stale",
    "Not saved: the entry has been removed since you opened it.",
    "Your text is kept below. Restore the entry in another tab, then save again.",
)


@dataclass(frozen=True)
class EditForm:
    title: str
    # All that is under the entry's comment, receipts included.
    text: str
    tags: str
    expires: str

    @classmethod
    def of(cls, entry: Entry) -> "EditForm":
        text = _plain(_HEAD.sub("", entry.raw, count=1))
        return cls(entry.title, text, ", ".join(entry.tags), entry.meta.get("expires", ""))

    def written_over(self, before: Entry) -> str:
        heading = before.raw.partition("\n")[0].rstrip()
        if self.title != before.title:
            heading = f"## {escape_line(self.title)}"
        tags = dict.fromkeys(filter(None, (one_line(tag) for tag in self.tags.split(","))))
        # The writer fills in the rest of the comment, from the entry as it was.
        values = f"tags={quote(','.join(tags))} expires={quote(self.expires)}"
        return f"{heading}\n<!-- metadocs {values} -->\n\n{self.text}\n"


def show(visit: Visit) -> Response:
    entry = visit.live_entry().entry
    return _form(visit, EditForm.of(entry), entry.text_sum)


def save(visit: Visit) -> Response:
    title, tags, expires = (one_line(visit.typed(name)) for name in ("title", "tags", "expires"))
    draft = EditForm(title, _plain(visit.typed("text")), tags, expires)
    version = visit.typed("version")
    found = visit.site.live().get(visit.id)
    if found is None:
        return _form(visit, draft, version, _GONE)
    before = found.entry
    if draft == EditForm.of(before):
        return visit.done("Nothing was changed.", f"/entries/{before.id}")
    raw = draft.written_over(before)
    if version != before.text_sum:
        rows = diffs.between_entries(before, Entry(before.path, raw), visit.site.scanner)
        return _form(visit, draft, before.text_sum, _STALE, rows)
    try:
        _check(draft, before)
        return _replace(visit, before, raw, "Saved.")
    except Failure as failure:
        return _form(visit, draft, version, failure.problem)


def revert(visit: Visit) -> Response:
    site = visit.site
    (repo, before), wanted = visit.live_entry(), (visit.id, visit.typed("commit"))
    steps = (
        one
        for one in site.timeline.steps(site.memory)
        if (one.entry_id, one.commit.id) == wanted and not is_kept_from_team(one, repo)
    )
    earlier = next((step.versions()[1] for step in steps), None)
    if earlier is None or visit.typed("version") != before.text_sum:
        raise Failure(
            "edit_stale",
            "Nothing was changed: the entry or its history has changed since you opened it.",
            "Open the entry again.",
        )
    raw, reason = EditForm.of(earlier).written_over(before), f"{WENT_BACK} {wanted[1][:10]}"
    return _replace(visit, before, raw, "Took the entry back.", reason)


def _replace(visit: Visit, before: Entry, raw: str, said: str, reason: str = "") -> Response:
    with visit.site.changing() as (writer, undo):
        after = operations.edit(writer, before, raw.encode(), reason)
    return visit.done(said, f"/entries/{after.id}", writer, undo)


def _check(draft: EditForm, before: Entry) -> None:
    if not draft.title:
        raise Failure("bad_request", "Not saved: the title is empty.", "Give the entry a title.")
    parsed = document.parse(before.path, draft.written_over(before).encode())
    if parsed.fault:
        line = parsed.fault.line - _LINES_ABOVE_TEXT
        where = f"line {line} of the text" if line > 0 else "the title"
        raise Failure(
            "edit_refused",
            f"Not saved, for {where}: {parsed.fault.cause}.",
            "Mend it and save again.",
        )
    if len(parsed.sections) > 1:
        raise Failure(
            "bad_request",
            "Not saved: a line that starts with `##` would begin another entry.",
            "Use `###` for a heading within the entry, or put the line in a code fence.",
        )
    if draft.expires not in ("", before.meta.get("expires")) and not _is_a_day(draft.expires):
        raise Failure("bad_request", "Not saved: the expiry is not a date.", "Use YYYY-MM-DD.")


def _is_a_day(typed: str) -> bool:
    try:
        return date.fromisoformat(typed).isoformat() == typed
    except ValueError:
        return False


def _form(
    visit: Visit,
    draft: EditForm,
    version: str,
    problem: Problem | None = None,
    rows: list[diffs.Row] | None = None,
) -> Response:
    status = status_for(problem) if problem else 200
    found = visit.site.live().get(visit.id)
    team = team_of(found.repo) if found else ""
    return visit.page(
        "edit.html", status, draft=draft, version=version, problem=problem, rows=rows, team=team
    )


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").lstrip("\n").rstrip()

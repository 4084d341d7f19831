"""One request, and the ways to answer it."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import urlencode

from markupsafe import escape
from starlette.responses import RedirectResponse, Response

from metadocs.base.errors import Failure, Problem
from metadocs.base.text import shorten
from metadocs.entries.entry import Entry
from metadocs.entries.redaction import redacted
from metadocs.store.memory import Located
from metadocs.web.rendering import render
from metadocs.web.site import Notice, Site, Undo
from metadocs.writing import approval
from metadocs.writing.writer import Writer

Item = TypeVar("Item")

_TYPED = ("title", "text", "tags", "expires", "name", "reason")
_OWN_PLACE = re.compile(r"(/[\w/-]*)(?:\?([\w%+=&.~-]*))?(#[\w-]+)?", re.ASCII)


@dataclass(frozen=True)
class Pager:
    number: int
    size: int
    total: int

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.offset : self.offset + self.size]


@dataclass(frozen=True)
class Visit:
    site: Site
    base: str
    # Below `base`.
    path: str
    named: Mapping[str, str]
    query: Mapping[str, str]
    form: Mapping[str, str]

    @property
    def id(self) -> str:
        return self.named["id"]

    def typed(self, name: str) -> str:
        return self.form.get(name, "")

    @property
    def page_number(self) -> int | None:
        asked = self.query.get("page", "")
        return int(asked) if re.fullmatch("[1-9][0-9]{0,8}", asked) else None

    def pager(self, total: int, size: int, opening_at: int = 0) -> Pager:
        """Past the end is the last page, since a list shrinks as it is worked through."""
        asked = Pager(self.page_number or opening_at // size + 1, size, total)
        return replace(asked, number=min(asked.number, asked.last))

    def paged(
        self, fetch: Callable[[int], tuple[list[Item], int]], size: int
    ) -> tuple[list[Item], Pager]:
        """`fetch` gives the page at an offset, and the total."""
        offset = ((self.page_number or 1) - 1) * size
        items, total = fetch(offset)
        pager = self.pager(total, size)
        return items if pager.offset == offset else fetch(pager.offset)[0], pager

    def live_entry(self) -> Located:
        """The one that the address names, if it still says what the form's `claim` showed."""
        if not (found := self.site.live().get(self.id)):
            last = self.site.last_known(self.id)
            raise Failure(
                "unknown_id",
                f"{self.quoted(last) if last else 'That entry'} is no longer in the memory.",
                "It was removed after this tab was opened. Its page can restore it.",
            )
        if self.typed("claim") not in ("", found.entry.claim):
            raise Failure(
                "edit_stale",
                f"Nothing was done: {self.quoted(found.entry)} has changed since it was shown.",
                "Go back, and look at it again.",
            )
        return found

    def requery(self, **changes: object) -> str:
        """This request's query with some values changed, and without its notice."""
        values = {**self.query, "said": "", "part": "", **changes}
        return "?" + urlencode({name: value for name, value in values.items() if value})

    @property
    def here(self) -> str:
        """For a form's `then`, to come back to this page."""
        return self.path + self.requery()

    @property
    def way_back(self) -> str:
        """Where a form that failed had come from."""
        then = self.typed("then")
        return then if _OWN_PLACE.fullmatch(then) else "/"

    def quoted(self, entry: Entry) -> str:
        return f"“{shorten(redacted(entry.title, self.site.scanner), 70)}”"

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        waiting = 0
        # An error page must still appear when the queue or the repo is what is broken.
        with suppress(Failure, OSError), self.site.writer() as writer:
            waiting = writer.queue.count() + len(approval.untrusted(writer.memory))
        return render(
            template,
            status,
            self.site.scanner,
            visit=self,
            base=escape(self.base),
            waiting=waiting,
            notice=self.site.notices.get(self.query.get("said", "")),
            **values,
        )

    def done(
        self, text: str, then: str, writer: Writer | None = None, undo: Undo | None = None
    ) -> Response:
        """Go where the form asked to, or else to `then`, and say there what was done."""
        warnings = writer.notices if writer else []
        said = self.site.post(Notice(text, undo, warnings))
        place = _OWN_PLACE.fullmatch(self.typed("then")) or _OWN_PLACE.fullmatch(then)
        path, query, fragment = place.groups("") if place else ("/", "", "")
        query = f"{query}&said={said}".lstrip("&")
        return RedirectResponse(f"{self.base}{path}?{query}{fragment}", 303)


def status_for(problem: Problem) -> int:
    return {"unknown_id": 404, "bad_request": 400, "bug": 500}.get(problem.code, 409)


def typed_in(form: Mapping[str, str]) -> dict[str, str]:
    """What the person wrote in a form, as against what the page put there."""
    return {name: form[name] for name in _TYPED if form.get(name, "").strip()}

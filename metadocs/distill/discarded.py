"""A reply that broke the protocol is not applied, but what it held is listed as dropped."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from metadocs.base.errors import Failure
from metadocs.base.markers import marker
from metadocs.base.text import one_line, shorten, visible
from metadocs.distill.prompt import Request
from metadocs.distill.proposals import proposals_in
from metadocs.distill.protocol import MAX_OPERATION_CHARS, MAX_OPERATIONS, ProtocolError
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.ids import new_id
from metadocs.entries.proposal import Proposal
from metadocs.scanner import Scanner
from metadocs.writing.writer import Paused, Writer

# A model that is stuck in a loop writes no end of them. Its dialogue is sent again anyway.
MOST_KEPT = 2 * MAX_OPERATIONS
_TITLE_CHARS = 80
# With any tag or none, since the tag may be what is wrong.
_BEFORE_A_MARKER = re.compile(r"(?m)^(?=[ \t]*={3} ?[A-Z]+\b.*={3}[ \t]*$)")
_MARKER_OR_FENCE = re.compile(r"(?m)^[ \t]*={3} ?[A-Z]+\b.*={3}[ \t]*$|\A\s*`{3,}\w*\s*\Z")
_TITLE = re.compile(r"(?m)^title:(.*)$")
_PERSONAL = re.compile(r"(?im)^\W*(?:ADD user\b|scope:\W*user\b)")


def keep_discarded(writer: Writer, request: Request, reply: str, error: ProtocolError) -> None:
    # The dialogue stays pending, and a repo that cannot be written fails the next sound reply.
    with suppress(Paused, Failure):
        writer.propose(list(_operations(request, reply, error, writer.scanner)), "distiller")


def _operations(
    request: Request, reply: str, error: ProtocolError, scanner: Scanner
) -> Iterator[Proposal]:
    pieces = list(filter(str.strip, _BEFORE_A_MARKER.split(visible(reply))))
    code = DropCode.OVER_LIMIT if len(pieces) > MAX_OPERATIONS else DropCode.DISCARDED
    whole = Drop(code, f"its reply was discarded: {error}")
    for piece in list(dict.fromkeys(pieces))[:MOST_KEPT]:
        try:
            alone = f"{piece}\n{marker('DONE', request.tag)}"
            sound = proposals_in(alone, request, "distiller", scanner)
        except ProtocolError as own:
            code = DropCode.OVER_LIMIT if len(piece) > MAX_OPERATION_CHARS else DropCode.MALFORMED
            if _MARKER_OR_FENCE.sub("", piece).strip():
                drop = Drop(code, f"it broke the protocol: {own}".replace(" on line 1 ", " "))
                yield _as_a_note(request, scanner.redact(piece), drop)
        else:
            yield from (replace(one, drop=whole) for one in sound)


def _as_a_note(request: Request, piece: str, drop: Drop) -> Proposal:
    """Its fields cannot be told apart, so it can be taken only as plain text."""
    text = _MARKER_OR_FENCE.sub("", piece).strip()
    titled = _TITLE.search(text)
    title = one_line(titled[1] if titled else "") or one_line(text)
    personal = [key for key, entry in request.known.items() if not entry.project]
    is_personal = _PERSONAL.search(piece) or set(piece.partition("\n")[0].split()) & set(personal)
    fields = {
        "title": shorten(title, _TITLE_CHARS),
        "type": "fact",
        "scope": "user" if is_personal else "project",
        "text": shorten(_TITLE.sub("", text, count=1).strip() or text, 2 * MAX_OPERATION_CHARS),
    }
    date = max(turn.date for turn in request.turns)
    note = Proposal("add", new_id(), request.project, "note", fields, (), date, "distiller")
    return replace(note, sources=request.sources, drop=drop)

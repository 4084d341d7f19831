"""From a model's reply to checked, redacted proposals."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from metadocs.base.text import shorten
from metadocs.distill.basis import basis_of
from metadocs.distill.prompt import Request
from metadocs.distill.protocol import Parsed, parse_reply
from metadocs.distill.receipts import Evidence, names_in
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.ids import new_id
from metadocs.entries.proposal import Proposal, screened
from metadocs.scanner import Scanner

# Those of some names that the project's checkout has.
NameFinder = Callable[[Collection[str]], set[str]]

_WORDS_NAMED = 5


def proposals_in(
    reply: str,
    request: Request,
    origin: str,
    scanner: Scanner,
    in_checkout: NameFinder = lambda _: set(),
) -> list[Proposal]:
    """Raises ProtocolError."""
    kinds = {handle: entry.kind for handle, entry in request.known.items()}
    operations = parse_reply(reply, request.tag, kinds)
    evidence = Evidence(request.turns)
    # When an open note is solved, the bug that takes its place repeats its error text.
    retired = [request.known[one.handle] for one in operations if one.operation == "retire"]
    succeeded = "\n".join(text for one in retired if one.project for text in one.fields.values())
    return [
        _proposal(one, request, evidence, succeeded, origin, scanner, in_checkout)
        for one in operations
    ]


def held_if_crossed(proposal: Proposal, unseen: Iterable[Proposal]) -> Proposal:
    """Two projects' calls may change one personal entry at once. Neither may undo the other."""
    for update in unseen:
        is_absorbed = update.entry_id == proposal.absorbed_id
        if is_absorbed or (
            update.entry_id == proposal.entry_id
            and (
                proposal.operation == "retire"
                or any(proposal.fields.get(name, new) != new for name, new in update.fields.items())
            )
        ):
            reason = "another project's dialogue changed the entry while the model was answering"
            return proposal.held_for(HoldCode.CROSSED, reason)
    return proposal


def _proposal(
    parsed: Parsed,
    request: Request,
    evidence: Evidence,
    succeeded: str,
    origin: str,
    scanner: Scanner,
    in_checkout: NameFinder,
) -> Proposal:
    target = request.known.get(parsed.handle)
    before = target.fields if target else {}
    is_rule = {**before, **parsed.fields}.get("type") == "rule" or before.get("type") == "rule"
    checked = evidence.check_quotes(parsed.evidence, needs_user=is_rule)
    fault = checked.fault
    # Redacted first, since the reason for the hold names some of these words.
    values = {
        name: scanner.redact(value)
        for name, value in parsed.fields.items()
        if name not in ("tags", "topic")
    }
    recorded = "\n".join(before.values()) if target else succeeded
    words = [] if fault else evidence.unsupported(values, recorded)
    if doubted := {name for name in names_in(values) if name.casefold() in words}:
        words = evidence.unsupported(values, "\n".join([recorded, *in_checkout(doubted)]))
    if words:
        named = shorten(", ".join(words[:_WORDS_NAMED]), 120)
        fault = f"a command, path or URL has words that are not in the dialogue ({named})"
    hold = Hold(HoldCode.RECEIPTS, f"its receipts fail: {fault}") if fault else None
    proposal = Proposal(
        operation=parsed.operation,
        entry_id=target.id if target else new_id(),
        project=request.project,
        kind=parsed.kind,
        fields=parsed.fields,
        receipts=checked.receipts,
        misquotes=checked.misquotes,
        date=checked.date,
        origin=origin,
        hold=hold,
        absorbed_id=request.known[parsed.absorbed].id if parsed.absorbed else "",
        sources=request.sources,
    )
    is_personal = parsed.kind == "user" or {**before, **parsed.fields}.get("scope") == "user"
    if not (is_rule or is_personal):
        basis = basis_of(checked.turns, request.with_neighbours, "\n".join(values.values()))
        proposal = replace(proposal, basis=basis)
    return screened(proposal, scanner)

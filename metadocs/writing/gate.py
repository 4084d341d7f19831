"""What becomes of a proposal. The model proposes, and this code decides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from metadocs.entries import layout
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import MAX_RECEIPTS, Entry, Receipt, compose, with_body
from metadocs.entries.formatted import inert
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.ids import short_id
from metadocs.entries.injection import planted_instruction
from metadocs.entries.joining import joined
from metadocs.entries.kinds import OPEN_NOTE_DAYS
from metadocs.entries.proposal import Proposal, secret_hold
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import (
    Recurrence,
    are_twins,
    is_retold,
    share_a_phrase,
    strongest,
    word_hashes,
)
from metadocs.scanner import Scanner
from metadocs.writing import outdated
from metadocs.writing.limits import Limits
from metadocs.writing.live_entries import LiveEntries

# `repeated` is an operation that was applied before a crash.
Outcome = Literal["added", "updated", "retired", "merged", "dropped", "held", "repeated", "waiting"]

# A project entry with this share of a personal entry's words is a copy of it.
_COPIED = 0.75
_FEWEST_WORDS_TO_COPY = 4
# Fewer words than this can meet by chance, so they must also stand together.
_TELLING_WORDS = 8
_MAY_RETELL = Hold(HoldCode.RETOLD, "it may retell a story that was removed, or reverse it")


@dataclass(frozen=True)
class GateContext:
    """What a decision depends on: the project's entries and the personal ones, and the rules."""

    live: LiveEntries
    tombstones: Mapping[str, Tombstone]
    blocked_paths: frozenset[str]
    owner: str
    topics: Sequence[str]
    pins: frozenset[str]
    # Why every operation is to be held, if there is a reason.
    hold_all: Hold | None
    model_may_retire: bool
    limits: Limits
    today: str
    scanner: Scanner
    # A hand-edited entry in the model's last wording, where the history has it.
    as_distilled: Callable[[Entry], Entry | None] = lambda _: None
    # A teammate's entry that the person has not accepted. Nothing merges into it.
    is_withheld: Callable[[Entry], bool] = lambda _: False


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    # As it is to be written, or as it would be if it were not held.
    entry: Entry | None = None
    reason: str = ""
    # Twins that make way for this entry: drafts, and notes that have expired.
    replaces: tuple[Entry, ...] = ()
    # The live entry that a merged proposal turned out to repeat.
    twin_id: str | None = None
    # Set on what is held, whose `reason` is then its text.
    hold: Hold | None = None
    # The live entry that a merge takes into this one.
    absorbed: Entry | None = None
    # Set on what is dropped, whose `reason` is then its text.
    drop: Drop | None = None

    @classmethod
    def dropped(cls, code: DropCode, text: str) -> "Verdict":
        return cls("dropped", reason=text, drop=Drop(code, text))

    @classmethod
    def held(cls, entry: Entry, hold: Hold) -> "Verdict":
        return cls("held", entry, hold.text, hold=hold)


def judge(proposal: Proposal, context: GateContext) -> Verdict:
    if proposal.drop:
        return Verdict.dropped(proposal.drop.code, proposal.drop.text)
    proposal = _as_quoted(proposal)
    if proposal.operation == "add":
        return _judge_new(proposal, context)
    target = context.live.get(proposal.entry_id)
    if target is None:
        if proposal.operation == "retire" and proposal.entry_id in context.tombstones:
            return Verdict("repeated", reason="the entry is gone")
        return Verdict.dropped(DropCode.GONE, "the entry is gone")
    if proposal.is_draft:
        return Verdict.dropped(DropCode.DRAFT, "a draft never changes another entry")
    if outdated.rests_on_newer_dialogue(target, proposal):
        return Verdict.dropped(DropCode.OUTDATED, "the entry rests on newer dialogue")
    if proposal.operation == "merge":
        return _judge_merge(proposal, target, context)
    return _judge_change(proposal, target, context)


def new_entry(proposal: Proposal, owner: str, topics: Sequence[str]) -> Entry:
    meta = {
        "id": proposal.entry_id,
        "kind": proposal.kind,
        "origin": proposal.origin,
        "by": owner,
        "draft": "true" if proposal.is_draft else "",
        "for_team": proposal.for_team,
    }
    return _composed(proposal, meta, proposal.fields, _as_quoted(proposal).receipts, None, topics)


def changed_entry(proposal: Proposal, target: Entry, topics: Sequence[str]) -> Entry:
    fields = {**target.fields, **proposal.fields}
    meta = {"id": target.id, "kind": target.kind, **target.meta, "origin": proposal.origin}
    receipts = [*target.receipts, *_as_quoted(proposal).receipts]
    return _composed(proposal, meta, fields, receipts, target, topics)


def _as_quoted(proposal: Proposal) -> Proposal:
    if proposal.kind != "user":
        return proposal
    return replace(proposal, receipts=tuple(replace(one, quote=None) for one in proposal.receipts))


def _judge_new(proposal: Proposal, context: GateContext) -> Verdict:
    if proposal.entry_id in context.live:
        return Verdict("repeated")
    entry = new_entry(proposal, context.owner, context.topics)
    family = entry.fingerprint.family
    twins = [
        other
        for other in context.live.like(entry, or_of_its_sessions=proposal.redone)
        if other.fingerprint.family == family
        if other.project == entry.project and _tell_one_story(entry, other, proposal)
        if not context.is_withheld(other)
    ]
    yielding = [
        twin for twin in twins if _gives_way(twin, proposal) and not _protection(twin, context)
    ]
    settled = next((twin for twin in twins if twin not in yielding), None)
    removed = "no" if settled else _was_forgotten(entry, proposal, context)
    if entry.id in context.tombstones or removed == "surely":
        return Verdict.dropped(_removed_as(entry, proposal, context), "this story was removed")
    if not settled and _was_corrected(entry, proposal, context):
        return Verdict.dropped(DropCode.CORRECTED, "the person corrected this story")
    if hold := _suspicion(proposal, entry, context):
        return Verdict.held(entry, hold)
    doubt = _MAY_RETELL if removed == "perhaps" else _reversed_since(proposal, entry, context)
    if doubt and not settled:
        return Verdict.held(entry, doubt)
    if settled and proposal.is_draft and not settled.is_draft:
        return Verdict.dropped(DropCode.DRAFT, "a draft gives way to its twin")
    if settled:
        return _merged(settled, proposal, context)
    if proposal.for_review:
        return Verdict.held(entry, _for_review(proposal))
    if context.hold_all:
        return Verdict.held(entry, context.hold_all)
    if over := context.limits.exceeded_by_new(entry, context.live, yielding, context.today):
        return Verdict.held(entry, Hold(HoldCode.CAP, over))
    return Verdict("added", entry, replaces=tuple(yielding))


def _for_review(proposal: Proposal) -> Hold:
    return Hold(HoldCode.IMPORTED, f"{proposal.origin} was imported for review")


def _reversed_since(proposal: Proposal, entry: Entry, context: GateContext) -> Hold | None:
    for newer in outdated.reversals(proposal, entry, context.live.values()):
        if not context.is_withheld(newer):
            reason = f"entry {short_id(newer.id)} rests on newer dialogue, and may reverse it"
            return Hold(HoldCode.RETOLD, reason)
    return None


def _tell_one_story(entry: Entry, other: Entry, proposal: Proposal) -> bool:
    retold = proposal.redone and entry.sessions & other.sessions
    return (is_retold if retold else are_twins)(entry.fingerprint, other.fingerprint)


def _was_corrected(entry: Entry, proposal: Proposal, context: GateContext) -> bool:
    """Whether the same session is telling again what the person has since rewritten."""
    earlier = (
        context.as_distilled(other)
        # The person may have taken its receipts out, so a redo looks at the others too.
        for other in (context.live.values() if proposal.redone else context.live.of_sessions(entry))
        if "date" in other.meta
        if other.project in (entry.project, None) and other.hand_edited
    )
    return any(
        entry.sessions & one.sessions and _tell_one_story(entry, one, proposal)
        for one in filter(None, earlier)
    )


def _protection(entry: Entry, context: GateContext) -> Hold | None:
    """Why a model may not change this entry by itself, if there is a reason."""
    stone = context.tombstones.get(entry.id)
    reasons = {
        "it would change an entry that was written or edited by hand": entry.is_the_persons,
        "it would change a teammate's entry": entry.meta.get("by", context.owner) != context.owner,
        "it would change a pinned entry": entry.id in context.pins,
        "it would change an entry that you restored": stone and stone.state == "restored",
    }
    for reason, applies in reasons.items():
        if applies:
            return Hold(HoldCode.PROTECTED, reason)
    return _unclear_file(entry, context)


def _unclear_file(entry: Entry, context: GateContext) -> Hold | None:
    if entry.path in context.blocked_paths:
        return Hold(HoldCode.UNCLEAR_FILE, f"{entry.path} must be mended first")
    return None


def _gives_way(twin: Entry, proposal: Proposal) -> bool:
    return (twin.is_draft or twin.has_expired(proposal.date)) and not proposal.is_draft


def _judge_change(proposal: Proposal, target: Entry, context: GateContext) -> Verdict:
    if proposal.source_keys and not proposal.fields:
        return _with_new_source(proposal, target, context)
    is_update = proposal.operation == "update"
    entry = changed_entry(proposal, target, context.topics) if is_update else target
    hold = _suspicion(proposal, entry, context)
    if not hold and is_update and entry.fields == target.fields:
        if proposal.source_keys:
            return _with_new_source(proposal, target, context)
        return _merged(target, proposal, context)
    hold = hold or _protection(target, context) or _held_by_settings(proposal, entry, context)
    if hold:
        return Verdict.held(entry, hold)
    if proposal.operation == "retire":
        return Verdict("retired", target, proposal.fields["reason"])
    return _if_it_retells(proposal, target, entry, context) or Verdict("updated", entry)


def _with_new_source(proposal: Proposal, target: Entry, context: GateContext) -> Verdict:
    """No word of the entry changes, so it needs no protection."""
    entry = target.with_keys(**proposal.source_keys)
    if entry is target or _unclear_file(target, context):
        return Verdict("repeated")
    return Verdict("updated", entry)


def _judge_merge(proposal: Proposal, target: Entry, context: GateContext) -> Verdict:
    absorbed = context.live.get(proposal.absorbed_id)
    if absorbed is None:
        stone = context.tombstones.get(proposal.absorbed_id)
        if stone and stone.heir == target.id:
            return Verdict("repeated")
        return Verdict.dropped(DropCode.GONE, "the other entry is gone, or in another repo")
    if outdated.rests_on_newer_dialogue(absorbed, proposal):
        return Verdict.dropped(DropCode.OUTDATED, "the other entry rests on newer dialogue")
    unquoted = replace(proposal, receipts=())
    kept = changed_entry(unquoted, target, context.topics) if proposal.fields else target
    if absorbed is target or not absorbed.project == target.project == kept.project:
        return Verdict.dropped(
            DropCode.UNMERGEABLE, "only two entries of one project can be merged"
        )
    entry = joined(kept, absorbed, proposal.receipts)
    hold = (
        _suspicion(proposal, entry, context)
        or _protection(target, context)
        or _protection(absorbed, context)
        or _lost_rule(entry, absorbed)
        or _held_by_settings(proposal, entry, context)
    )
    if hold:
        return replace(Verdict.held(entry, hold), absorbed=absorbed)
    verdict = _if_it_retells(proposal, target, entry, context)
    return replace(verdict or Verdict("merged", entry, twin_id=target.id), absorbed=absorbed)


def _lost_rule(entry: Entry, absorbed: Entry) -> Hold | None:
    if absorbed.meta.get("type") == "rule" and entry.meta.get("type") != "rule":
        return Hold(HoldCode.PROTECTED, "it would merge a rule into an entry that is none")
    return None


def _if_it_retells(
    proposal: Proposal, target: Entry, entry: Entry, context: GateContext
) -> Verdict | None:
    """For a change that would turn the entry into a story that was removed."""
    removed = _was_forgotten(entry, proposal, context)
    if removed == "surely" and _was_forgotten(target, proposal, context) != "surely":
        return Verdict.dropped(
            _removed_as(entry, proposal, context), "the person deleted this story"
        )
    if removed == "perhaps" and _was_forgotten(target, proposal, context) == "no":
        return Verdict.held(entry, _MAY_RETELL)
    return None


def _held_by_settings(proposal: Proposal, entry: Entry, context: GateContext) -> Hold | None:
    if proposal.for_review:
        return _for_review(proposal)
    if context.hold_all:
        return context.hold_all
    if proposal.operation in ("retire", "merge") and not context.model_may_retire:
        return Hold(HoldCode.SETTING, "model_may_retire = false")
    if proposal.operation == "retire":
        return None
    staying = [one for one in context.live.values() if one.id != proposal.absorbed_id]
    over = context.limits.exceeded_by(entry, staying, context.today)
    return Hold(HoldCode.CAP, over) if over else None


def _composed(
    proposal: Proposal,
    meta: Mapping[str, str],
    fields: Mapping[str, str],
    receipts: Sequence[Receipt],
    target: Entry | None,
    topics: Sequence[str],
) -> Entry:
    if proposal.is_finished:
        path = (
            target.path
            if target
            else layout.path_for(proposal.kind, fields, proposal.project.label)
        )
        dated = {**meta, "date": proposal.date, "expires": proposal.expires, **proposal.source_keys}
        return with_body(path, dated, {**fields, "body": inert(fields["body"])}, receipts)
    # The topic becomes a file name, so it has to come from the list, or be the entry's own.
    topic = proposal.fields.get("topic", "").strip().lower()
    kept = target.fields.get("topic", "") if target else ""
    fields = {**fields, "topic": topic if topic in topics else kept}
    basis = proposal.basis.after(target.basis) if target else proposal.basis
    dated = {**meta, "date": proposal.date, **basis.as_comment()}
    if fields.get("type") == "open":
        dated["expires"] = str(date.fromisoformat(proposal.date) + timedelta(OPEN_NOTE_DAYS))
    elif meta.get("type") == "open":
        dated["expires"] = ""
    path = layout.path_for(proposal.kind, fields, proposal.project.label)
    # The person may have moved the entry, so only a new scope or topic moves it again.
    if target and path == layout.path_for(proposal.kind, target.fields, proposal.project.label):
        path = target.path
    return compose(path, dated, fields, receipts, target.most_receipts if target else MAX_RECEIPTS)


def _merged(twin: Entry, proposal: Proposal, context: GateContext) -> Verdict:
    unseen = proposal.is_finished and (proposal.for_review or context.hold_all)
    if unseen or twin.path in context.blocked_paths:
        return Verdict("merged", twin_id=twin.id)
    # Receipts that nobody could check never push out those that were.
    room = max(MAX_RECEIPTS - len(twin.receipts), 0) if proposal.is_finished else None
    entry = twin.with_receipts(proposal.receipts[:room])
    return Verdict("merged", None if entry is twin else entry, twin_id=twin.id)


def _was_forgotten(entry: Entry, proposal: Proposal, context: GateContext) -> Recurrence:
    places = (proposal.project.id, proposal.project.label, None)
    # Old dialogue, read again, must not bring back what later dialogue retired.
    states = ("forgotten", "retired") if proposal.redone else ("forgotten",)
    return strongest(
        stone.recurs_in(entry, proposal.redone)
        for stone in context.tombstones.values()
        if stone.state in states or outdated.was_retired_since(stone, proposal)
        if stone.project in places
    )


def _removed_as(entry: Entry, proposal: Proposal, context: GateContext) -> DropCode:
    forgotten = (one for one in context.tombstones.values() if one.state == "forgotten")
    is_told = any(
        one.id == entry.id or one.recurs_in(entry, proposal.redone) == "surely" for one in forgotten
    )
    return DropCode.FORGOTTEN if is_told else DropCode.RETIRED


def _suspicion(proposal: Proposal, entry: Entry, context: GateContext) -> Hold | None:
    """Why this content must not go live unseen, if there is a reason."""
    if proposal.hold:
        return proposal.hold
    # A finished body can spell its words with character references.
    decoded = f"\n{entry.prose}" if proposal.is_finished else ""
    if sign := planted_instruction(proposal.text + decoded):
        reason = f"it looks like an instruction planted for later agents ({sign})"
        return Hold(HoldCode.INJECTION, reason)
    if proposal.operation == "retire":
        return None
    # Fields that are harmless apart can spell a secret once they stand side by side.
    if secrets := context.scanner.find(entry.raw):
        return secret_hold(secrets[0].kind)
    if entry.project and _copies_personal_entry(entry, context):
        return Hold(HoldCode.COPIED, "it would copy a personal entry into a project")
    return _unclear_file(entry, context)


def _copies_personal_entry(entry: Entry, context: GateContext) -> bool:
    personal = context.live.personal()
    return any(other.id == entry.id or _is_copy(entry, other) for other in personal)


_words_in = lru_cache(maxsize=4096)(word_hashes)


def _is_copy(entry: Entry, original: Entry) -> bool:
    # Without the title, since the copy may have been given another.
    theirs = _words_in(original.prose)
    shared = len(theirs & entry.fingerprint.words)
    if shared < max(_COPIED * len(theirs), _FEWEST_WORDS_TO_COPY):
        return False
    return shared >= _TELLING_WORDS or share_a_phrase(entry.prose, original.prose)

"""Which entries a session starts with, under which heading, and in what order."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from metadocs.recall.hit import Hit
from metadocs.recall.selection import EntryFilter

# More than these would not fit.
MOST_SHOWN = 120
_MOST_FOR_THE_BRANCH = 12
_PACK = "pack:"
_IS_GOTCHA = (
    "(SELECT json_extract(json, '$.body') FROM contents WHERE entry = key) LIKE '**Gotcha:**%'"
)
# Each heading has a queue of its own, so a flood of one kind pushes out no other.
_SPREAD = {
    "Decisions": "kind = 'decision'",
    "Procedures": "kind = 'action'",
    "Traps": f"kind = 'note' AND {_IS_GOTCHA}",
    "Fixed bugs": "kind = 'bug'",
    "Other entries": (
        f"kind NOT IN ('decision', 'action', 'bug', 'note') OR kind = 'note' AND NOT {_IS_GOTCHA}"
    ),
}


class Chosen(NamedTuple):
    """Each part has its worthiest entry first, and no entry is in two."""

    # Of all that concern the session, chosen or not.
    total: int
    # What the person said or wrote, for all their work and for this project.
    preferences: Sequence[Hit] = ()
    rules: Sequence[Hit] = ()
    # The same from anyone else.
    reported_preferences: Sequence[Hit] = ()
    reported_rules: Sequence[Hit] = ()
    pinned: Sequence[Hit] = ()
    for_the_branch: Sequence[Hit] = ()
    # By heading.
    spread: Mapping[str, Sequence[Hit]] = {}
    # How many were left out since the checkout's instructions say them, and those files.
    said: int = 0
    said_in: Sequence[str] = ()


def is_the_persons_word(hit: Hit) -> bool:
    """Whether they wrote it, or it rests on a quote of theirs. Pinning or editing adopts none."""
    if hit.author or hit.origin.startswith(_PACK):
        return False
    # A pack's receipts name the pack in a session's place, and outlast a change of origin.
    return hit.origin == "person" or any(
        one.role == "user" and one.quote and not (one.session or "").startswith(_PACK)
        for one in hit.receipts
    )


def choose(
    recalled: EntryFilter,
    scopes: Sequence[str],
    for_the_branch: Sequence[str],
    use: Mapping[str, float],
    seconds: float,
) -> Chosen:
    """`for_the_branch` has ids, the closest first."""
    concerned = recalled.among("scope", ["", *scopes]).where("topic IS NULL OR pinned")
    rest = concerned.where("NOT standing AND NOT pinned")
    close = dict(rest.where("NOT draft").among("id", for_the_branch).rows("id, key"))
    branch_keys = [close[one] for one in for_the_branch if one in close][:_MOST_FOR_THE_BRANCH]

    def most_used(part: EntryFilter) -> list[int]:
        rows = part.rows("key, id, draft", order="ORDER BY date DESC, key DESC")
        rows.sort(key=lambda row: (row[2], -use.get(row[1], 0)))
        return [key for key, _, _ in rows if key not in branch_keys][:MOST_SHOWN]

    standing = concerned.where("standing").keys()
    pinned = most_used(concerned.where("pinned AND NOT standing"))
    spread = {heading: most_used(rest.where(test)) for heading, test in _SPREAD.items()}
    # In one question, so that git gets its time only once.
    wanted = [key for keys in (standing, pinned, branch_keys, *spread.values()) for key in keys]
    hits = concerned.hits(wanted, seconds)

    def found(keys: Sequence[int]) -> list[Hit]:
        return [hits[key] for key in keys if key in hits]

    return by_speaker(found(standing), use)._replace(
        total=concerned.count(),
        pinned=_by_worth(found(pinned), use),
        for_the_branch=sorted(found(branch_keys), key=lambda hit: hit.is_stale),
        spread={heading: _by_worth(found(keys), use) for heading, keys in spread.items()},
    )


def without_what_is_said(chosen: Chosen, files: Mapping[str, str]) -> Chosen:
    """`files` are the texts of the instructions that the agent has, by their paths."""
    if not (files and chosen.total):
        return chosen
    from metadocs.recall.already_said import Instructions

    instructions, said = Instructions(files.values()), []

    def news(hits: Sequence[Hit], is_said: Callable[[Hit], bool]) -> list[Hit]:
        said.extend(repeats := [hit for hit in hits if is_said(hit)])
        return [hit for hit in hits if hit not in repeats]

    whole, line = instructions.say_all_of, instructions.say_the_line_of
    return Chosen(
        preferences=news(chosen.preferences, whole),
        rules=news(chosen.rules, whole),
        reported_preferences=news(chosen.reported_preferences, whole),
        reported_rules=news(chosen.reported_rules, whole),
        pinned=news(chosen.pinned, whole),
        for_the_branch=news(chosen.for_the_branch, whole),
        spread={heading: news(hits, line) for heading, hits in chosen.spread.items()},
        total=chosen.total - len(said),
        said=len(said),
        said_in=list(files),
    )


def by_speaker(standing: Sequence[Hit], use: Mapping[str, float]) -> Chosen:
    """Preferences and rules alone."""
    hits = _by_worth(standing, use)
    own = [hit for hit in hits if is_the_persons_word(hit)]
    reported = [hit for hit in hits if not is_the_persons_word(hit)]
    return Chosen(
        total=len(hits),
        preferences=[hit for hit in own if not hit.project],
        rules=[hit for hit in own if hit.project],
        reported_preferences=[hit for hit in reported if not hit.project],
        reported_rules=[hit for hit in reported if hit.project],
    )


def _by_worth(hits: Sequence[Hit], use: Mapping[str, float]) -> list[Hit]:
    """Of two that were used alike, first the one that more sessions came to."""

    def rank(hit: Hit) -> tuple[float, ...]:
        sessions = {receipt.session for receipt in hit.receipts}
        return not hit.pinned, hit.draft, hit.is_stale, -use.get(hit.id, 0), -max(len(sessions), 1)

    return sorted(hits, key=rank)

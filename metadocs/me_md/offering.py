"""Deciding what to offer after a run. Each entry is offered once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from metadocs import __version__
from metadocs.base import clock
from metadocs.base.errors import Failure, Problem
from metadocs.base.jsonfile import JsonFile
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.me_md import proposals
from metadocs.me_md.forgotten import Forgotten
from metadocs.me_md.proposals import MeMdProposal, normalised
from metadocs.me_md.store import TARGET, MeMdStore
from metadocs.me_md.wording import Preference, preference_in, says_the_same
from metadocs.recall import Outlet
from metadocs.store.memory import Memory

# The person decides each one, so a large memory comes a few at a time.
MOST_PENDING = 10
_ENTRY_KEY = "metadocs-entry"


@dataclass
class Offered:
    count: int = 0
    warnings: list[Problem] = field(default_factory=list)


@dataclass
class _Offers:
    version: int = 1
    # Entries' ids, by the root of the store. A proposal that the person deleted leaves no trace.
    offered: dict[str, list[str]] = field(default_factory=dict)


def offer(paths: Paths, config: Config, offered: Offered) -> None:
    """An absent store is normal, and so is one that is switched off."""
    store, memory = MeMdStore.locate(), Memory(paths, config)
    if memory.is_paused() or not store.is_on():
        return
    if store.is_link(proposals.FOLDER):
        raise Failure(
            "me_md_unusable",
            f"Nothing is offered: {store.root / proposals.FOLDER} is a link.",
            "Make it a plain folder. Nothing inside a me.md store is followed.",
        )
    present = list(proposals.read_all(store))
    offered.warnings += [_invalid(store, one) for one in present if one.fault]
    record, forgotten = _file(paths).read() or _Offers(), Forgotten(store)
    done = record.offered.setdefault(str(store.root), [])
    ours = [one for one in present if _ENTRY_KEY in one.header]
    room = MOST_PENDING - sum(one.header.get("status") == "pending" for one in ours)
    for found in _preferences(memory, {*done, *(one.header[_ENTRY_KEY] for one in ours)}):
        if offered.count >= room or not store.is_on():
            break
        kept = (line for line in found.body.split("\n") if not forgotten.occurs_in(line))
        preference = replace(found, body="\n".join(kept).strip())
        if not _is_welcome(preference, present, store):
            continue
        create = partial(proposals.create, store, _header(preference), preference.body)
        if Outlet(paths, config).hand_over(memory, preference.body, create):
            offered.count += 1
            present.append(MeMdProposal("", preference.body, {"status": "pending"}))
            done.append(preference.entry_id)
            _file(paths).write(record)


def follow_stores(paths: Paths, moved: Callable[[str], str]) -> None:
    """What was offered to a store is not offered again at its new place."""
    if record := _file(paths).read():
        for root, done in list(record.offered.items()):
            record.offered.setdefault(moved(root), done)
        _file(paths).write(record)


def _preferences(memory: Memory, done: set[str]) -> list[Preference]:
    entries = (one for one in memory.home.entries_of(None) if one.id not in done)
    return list(filter(None, (preference_in(entry, clock.today()) for entry in entries)))


def _is_welcome(preference: Preference, present: list[MeMdProposal], store: MeMdStore) -> bool:
    target = preference.target
    if not preference.body or not TARGET.fullmatch(target) or store.is_link(target):
        return False
    wordings = {normalised(one) for one in (preference.body, *preference.wordings)}
    for proposal in present:
        if normalised(proposal.body) in wordings:
            return False
        if proposal.is_refused and any(says_the_same(proposal.body, one) for one in wordings):
            return False
    kept = b"\n".join(store.read(path) or b"" for path in {"me.md", target})
    known = normalised(kept.decode(errors="replace"))
    return not any(normalised(one) in known for one in (preference.body, preference.wordings[0]))


def _header(preference: Preference) -> dict[str, str]:
    return {
        "target": preference.target,
        "proposed-by": f"metadocs {__version__} (distiller)",
        "basis": preference.basis,
        _ENTRY_KEY: preference.entry_id,
    }


def _invalid(store: MeMdStore, proposal: MeMdProposal) -> Problem:
    return Problem(
        "me_md_invalid_proposal",
        f"{store.root / proposals.FOLDER / proposal.name} is not a valid proposal: "
        f"{proposal.fault}.",
        "It counts as a refusal, and is left as it is. Mend it or delete it.",
    )


def _file(paths: Paths) -> JsonFile[_Offers]:
    remedy = "Delete it. Proposals that you deleted may then be offered once more."
    return JsonFile(paths.data_dir / "me-md.json", _Offers, "me_md_record", remedy)

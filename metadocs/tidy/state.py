"""What tidying remembers between runs. It is among the index's facts, and losing it costs calls."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from metadocs.base import jsonfile
from metadocs.base.database import Database

Record = TypeVar("Record")
WATCHED, SAVED_REPLY = "watched", "saved reply"
_MOST_EXCERPTS = 20


@dataclass
class Seen:
    """An entry as it was last looked at."""

    claim: str
    # Why it was last stale.
    stale: str = ""
    # A suspect is `due` until the model has answered, or `parked` if it gave no usable reply.
    state: Literal["settled", "due", "parked"] = "settled"
    # Hashes of the passages of the checkout's instructions that it has been set against.
    excerpts: list[str] = field(default_factory=list)


@dataclass
class Looked:
    """The last look at a project's entries in one repo."""

    # A hash of the checkouts' refs, their instructions and the entries.
    refs: str = ""
    # Commits up to this one have been considered.
    tip: str = ""
    entries: dict[str, Seen] = field(default_factory=dict)

    def carried_over(
        self,
        claims: Mapping[str, str],
        suspects: Mapping[str, str],
        gone: Container[str],
        excerpts: Mapping[str, Sequence[str]],
    ) -> dict[str, Seen]:
        """After a look at entries with these claims. `suspects` says why each is stale, if so."""
        # Those that are gone stay on record, so that one which is restored is not asked about.
        found = {
            key: replace(one, state="settled") for key, one in self.entries.items() if key in gone
        }
        for key, claim in claims.items():
            old = self.entries.get(key)
            if not old or old.claim != claim:
                old = Seen(claim)
            if key in suspects:
                found[key] = Seen(claim, suspects[key] or old.stale, "due")
            else:
                found[key] = Seen(claim, old.stale) if old.state == "due" else old
            # Earlier ones stay, since passages come and go as new entries change words' weights.
            shown = dict.fromkeys([*excerpts.get(key, ()), *old.excerpts])
            found[key] = replace(found[key], excerpts=[*shown][:_MOST_EXCERPTS])
        return found


@dataclass
class Watched:
    """How things stood at the last look that left nothing to do."""

    stamp: str = ""
    # The stamp of each checkout's refs, by its folder.
    refs: dict[str, str] = field(default_factory=dict)
    with_instructions: bool = False


def load(db: Database, name: str, shape: type[Record]) -> Record | None:
    stored = db.value("SELECT value FROM facts WHERE name = ?", [f"tidy: {name}"])
    try:
        return jsonfile.decode(stored.encode(), shape) if stored else None
    except ValueError:
        return None


def store(db: Database, name: str, record: object | None) -> None:
    if record is None:
        db.execute("DELETE FROM facts WHERE name = ?", [f"tidy: {name}"])
    else:
        row = [f"tidy: {name}", jsonfile.encode(record).decode()]
        db.execute("REPLACE INTO facts VALUES (?, ?)", row)

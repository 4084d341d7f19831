"""Whether an entry may go into this checkout, what would be written, and writing it."""

from dataclasses import dataclass
from pathlib import Path

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths, holds_home
from metadocs.base.text import visible
from metadocs.config import Config
from metadocs.entries import markdown
from metadocs.entries.entry import Entry
from metadocs.entries.injection import planted_instruction
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.redaction import redacted
from metadocs.index import queries
from metadocs.index.schema import open_index
from metadocs.projects.checkout import inspect
from metadocs.projects.registry import checkout_folders
from metadocs.promote.checkout_file import PromotedFile
from metadocs.promote.rule import plan_rule, unread_warnings
from metadocs.promote.skill import plan_skill
from metadocs.recall import Hit, Outlet, Recall, ask
from metadocs.scanner import Scanner
from metadocs.store.memory import Memory

_MOST_CHARS = 40_000


@dataclass(frozen=True)
class Promotion:
    text: str
    changes: list[PromotedFile]
    warnings: list[Problem]
    # The entry's own words, as agents will read them.
    words: str


def plan(paths: Paths, config: Config, typed_id: str, folder: str) -> Promotion:
    """It writes nothing."""
    memory = Memory(paths, config)
    if memory.is_paused():
        raise _paused()
    entry = memory.find(typed_id).entry

    def look_up(recall: Recall) -> tuple[str | None, Hit]:
        return recall.project_at(folder), recall.get(entry.id, for_owner=True)

    here, hit = ask(paths, config, look_up)
    _require_promotable(entry, hit)
    top = _checkout_of(hit, here, folder, paths)
    with open_index(paths) as db:
        local = LocalPaths([*checkout_folders(db), str(top)])
    body = markdown.unescape(entry.body) if entry.kind == "action" else entry.fields.get("text", "")
    title, when, body = (
        local.scrub(visible(part)) for part in (entry.title, entry.fields.get("when", ""), body)
    )
    words = f"{title}\n{body}"
    _require_fit_to_publish(hit, words, Scanner.configured(config))
    warnings = _doubts(hit)
    if entry.kind == "action":
        text, changes = plan_skill(top, entry.id, title, when, body)
    else:
        text, changes = plan_rule(top, entry.id, title, body)
        warnings += unread_warnings(top, changes)
    return Promotion(text, changes, warnings, words)


def apply(paths: Paths, config: Config, promotion: Promotion) -> None:
    """Through the outlet, so that an agent who repeats the text is no new evidence for it."""

    def write() -> None:
        for change in promotion.changes:
            if change.is_needed:
                change.write()

    # Its other reasons to refuse were ruled out by `plan`.
    if not Outlet(paths, config).hand_over(Memory(paths, config), promotion.words, write):
        raise _paused()


def _require_promotable(entry: Entry, hit: Hit) -> None:
    edit = f"`metadocs edit {hit.short_id}`"
    if hit.withheld:
        raise _refused(hit, "it is withheld from agents", "Read it with `metadocs review`.")
    if hit.project is None:
        remedy = "`metadocs install` gives your own preferences to your own agents."
        raise _refused(hit, "it is personal, and a checkout is shared", remedy)
    if hit.draft:
        raise _refused(hit, "it is a draft", f"Put it in your own words with {edit}.")
    if entry.kind != "action" and not entry.is_rule:
        kind = f"a note of type {entry.fields['type']}" if entry.kind == "note" else hit.kind
        remedy = f"Only an action or a rule can be. A note is a rule if {edit} sets `type=rule`."
        raise _refused(hit, f"its kind is {kind}", remedy)
    if hit.expired:
        remedy = f"If it still holds, take out its `expires` with {edit}."
        raise _refused(hit, f"it expired on {hit.expires}", remedy)


def _require_fit_to_publish(hit: Hit, words: str, scanner: Scanner) -> None:
    edit = f"`metadocs edit {hit.short_id}`"
    if len(words) > _MOST_CHARS:
        raise _refused(hit, f"it has over {_MOST_CHARS:,} characters", f"Shorten it with {edit}.")
    if redacted(words, scanner) != words:
        raise _refused(hit, "it holds a secret", f"Take that out with {edit}.")
    if sign := planted_instruction(words):
        remedy = f"Reword it with {edit}, or copy it by hand if you trust it."
        raise _refused(hit, f"it reads like a planted instruction ({sign})", remedy)


def _checkout_of(hit: Hit, here: str | None, folder: str, paths: Paths) -> Path:
    remedy = f"Run this in a checkout of {hit.project}."
    checkout = inspect(Path(folder))
    # In a repo of dotfiles, the skill would go to the agents of every project.
    if not checkout or holds_home(Path(checkout.top)):
        raise Failure("wrong_checkout", f"{folder} is in no project's git checkout.", remedy)
    # A project's folder that was made by hand has no id, and goes by its name.
    label = queries.labels(paths.index_file).get(here or "", checkout.name)
    if not (hit.project_id == here if hit.project_id else hit.project == label):
        message = f"{hit.short_id} belongs to {hit.project}, and {checkout.top} is another project."
        raise Failure("wrong_checkout", message, remedy)
    return Path(checkout.top).resolve()


def _doubts(hit: Hit) -> list[Problem]:
    doubts = []
    if hit.is_stale:
        message = f"{hit.short_id} is stale: {hit.freshness.reason}."
        doubts.append(Problem("entry_stale", message, "Check it against the code."))
    if hit.expires:
        message = f"{hit.short_id} expires on {hit.expires}, and its copy will not."
        doubts.append(Problem("entry_expires", message, "Delete the copy then."))
    return doubts


def _refused(hit: Hit, cause: str, remedy: str) -> Failure:
    return Failure("not_promotable", f"{hit.short_id} cannot be promoted: {cause}.", remedy)


def _paused() -> Failure:
    return Failure(
        "paused", "The memory is paused, so nothing goes to agents.", "Run `metadocs resume`."
    )

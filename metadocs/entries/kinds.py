"""The kinds of entry and their fields."""

from dataclasses import dataclass

USER_FILE = "USER.md"


@dataclass(frozen=True)
class Kind:
    file: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    # The field that takes an agent's free text.
    main_field: str
    # Entries can be twins only within a family. Tombstones store its name.
    family: str
    # For the README of a repo. What the model is told is in `prompts/kinds/NAME.md.j2`.
    holds: str

    @property
    def is_personal(self) -> bool:
        return self.file == USER_FILE

    @property
    def fields(self) -> tuple[str, ...]:
        return ("title", *self.required, *self.optional, "tags")


KINDS = {
    "bug": Kind(
        file="bugs.md",
        required=("symptom", "cause", "fix", "proof"),
        optional=("dead_ends",),
        main_field="symptom",
        family="bug",
        holds="Bugs that were fixed: symptom, cause, fix and proof",
    ),
    "action": Kind(
        file="actions.md",
        required=("when", "steps"),
        optional=("check",),
        main_field="steps",
        family="action",
        holds="Procedures that worked",
    ),
    "decision": Kind(
        file="decisions.md",
        required=("decided", "why"),
        optional=("rejected",),
        main_field="decided",
        family="choice",
        holds="What was decided, why, and what was rejected",
    ),
    "note": Kind(
        file="notes.md",
        required=("type", "scope", "text"),
        optional=("topic",),
        main_field="text",
        family="choice",
        holds="Rules, gotchas, facts, snippets and open threads",
    ),
    "user": Kind(
        file=USER_FILE,
        required=("where",),
        optional=("how",),
        main_field="where",
        family="user",
        holds="Where the owner's information lives, and standing preferences",
    ),
}
PROJECT_KINDS = {name: kind for name, kind in KINDS.items() if not kind.is_personal}
CHOICES = {"type": ("rule", "gotcha", "fact", "snippet", "open"), "scope": ("project", "user")}
OPEN_NOTE_DAYS = 30

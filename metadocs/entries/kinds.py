"""The kinds of entry and their fields."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    file: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def fields(self) -> tuple[str, ...]:
        return ("title", *self.required, *self.optional, "tags")


KINDS = {
    "bug": Kind("bugs.md", ("symptom", "cause", "fix", "proof"), ("dead_ends",)),
    "action": Kind("actions.md", ("when", "steps"), ("check",)),
    "decision": Kind("decisions.md", ("decided", "why"), ("rejected",)),
    "note": Kind("notes.md", ("type", "scope", "text"), ("topic",)),
    "user": Kind("USER.md", ("where",), ("how",)),
}
CHOICES = {"type": ("rule", "gotcha", "fact", "snippet", "open"), "scope": ("project", "user")}
OPEN_NOTE_DAYS = 30

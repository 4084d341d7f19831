"""From what an agent gives to `remember`, to the fields of an entry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from metadocs.base.errors import Failure
from metadocs.base.language import up_to_full_stop
from metadocs.base.text import one_line, shorten, visible
from metadocs.entries.kinds import KINDS
from metadocs.scanner import Scanner
from metadocs.sources.private import without_private

# As for an operation in a model's reply.
MAX_CHARS = 20_000
_TITLE_CHARS = 80
_GIVEN_TITLE_CHARS = 200
_SHORTEST_REASON_BYTES = 12


@dataclass(frozen=True)
class AgentNote:
    text: str
    title: str
    kind: str
    type: str
    scope: str
    topic: str
    tags: Sequence[str]
    # The fields that only some kinds have, by name.
    details: Mapping[str, str]

    @property
    def is_personal(self) -> bool:
        return self.kind == "user" or self.scope == "user" or bool(self.topic.strip())

    def reason(self) -> str:
        """Why a personal entry holds beyond the project."""
        why = one_line(cleaned(self.details["why"]))
        if len(why.encode()) < _SHORTEST_REASON_BYTES:
            raise not_stored(
                "a personal entry needs `why`, a sentence on why it holds beyond this project",
                "Give one, or store it as a note with the scope `project`.",
            )
        return why

    def fields(self, topics: Sequence[str], scanner: Scanner) -> dict[str, str]:
        self._check(topics)
        text = cleaned(self.text)
        details = {name: said for name, value in self.details.items() if (said := cleaned(value))}
        if self.is_personal:
            details.pop("why", None)
        own = KINDS[self.kind].fields
        # What this kind has no field for is kept in the text.
        stray = (f"{name.capitalize()}: {one}" for name, one in details.items() if name not in own)
        fields = {
            "title": _title(one_line(cleaned(self.title)), text, scanner),
            KINDS[self.kind].main_field: "\n\n".join([text, *stray]),
            "tags": ", ".join(map(cleaned, self.tags)),
            **{name: value for name, value in details.items() if name in own},
        }
        if self.kind == "bug":
            fields.setdefault("proof", "Not stated.")
        if self.kind == "note":
            scope = "user" if self.is_personal else "project"
            fields |= {"type": self.type, "scope": scope, "topic": self.topic.strip().lower()}
        if missing := [f"`{name}`" for name in KINDS[self.kind].required if name not in fields]:
            raise not_stored(
                f"the kind {self.kind} also needs {' and '.join(missing)}",
                "Call again with that, or store it as a note.",
            )
        return fields

    def _check(self, topics: Sequence[str]) -> None:
        if len("".join([self.text, self.title, *self.tags, *self.details.values()])) > MAX_CHARS:
            raise not_stored(f"it has over {MAX_CHARS:,} characters", "Store only the gist.")
        if not cleaned(self.text):
            raise not_stored("`text` is empty, private or only recalled", "Say what is new.")
        if self.is_personal and self.kind not in ("note", "user"):
            raise not_stored(
                f"the kind {self.kind} belongs to a project", "Leave out `scope` and `topic`."
            )
        if (topic := self.topic.strip().lower()) and (self.kind != "note" or topic not in topics):
            raise not_stored(
                f"only a note has a topic, one of: {', '.join(topics) or 'none is set up'}",
                "Choose one, or leave `topic` out.",
            )


def cleaned(text: str) -> str:
    return without_private(visible(text)).strip()


def not_stored(cause: str, remedy: str) -> Failure:
    return Failure("write_refused", f"Nothing was changed: {cause}.", remedy)


def _title(given: str, text: str, scanner: Scanner) -> str:
    # Redacted before it is cut, since half of a secret would not be found.
    if given:
        return given if scanner.find(given) else shorten(given, _GIVEN_TITLE_CHARS)
    first = up_to_full_stop(scanner.redact(text))
    return shorten(one_line(first), _TITLE_CHARS) or "Note"

"""One prompt about some suspects, and the checking of its reply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from metadocs.base.markers import FIRST_LINE
from metadocs.base.templates import render
from metadocs.base.text import one_line, shorten
from metadocs.distill.dialogue import Turn
from metadocs.distill.grammar import reply_grammar
from metadocs.distill.prompt import as_fields, unforgeable_tag
from metadocs.distill.protocol import Parsed, parse_reply
from metadocs.distill.receipts import MAX_QUOTE_CHARS, SHORTEST_QUOTE_BYTES, Evidence, occurs_in
from metadocs.engines import Prompt
from metadocs.entries.entry import Entry
from metadocs.entries.hold import HoldCode
from metadocs.entries.kinds import PROJECT_KINDS
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal, screened
from metadocs.scanner import Scanner
from metadocs.tidy.suspects import Suspect

PROMPT_CHARS = 30_000
_MOST_SUSPECTS = 12
_BLOCK_CHARS = 4_000
_LATER_ENTRY_CHARS = 1_500
# Kept free for the complaint of a repair call.
_COMPLAINT_CHARS = 400


@dataclass(frozen=True)
class EvidenceBlock:
    about: Entry
    text: str
    day: str
    # If it is a later entry, and not what git shows.
    later: Entry | None = None
    # If it is from the checkout's instructions.
    file: str = ""


def instructions(with_excerpts: bool) -> str:
    return render(
        "prompts", "tidy_instructions.md.j2", kinds=PROJECT_KINDS, with_excerpts=with_excerpts
    )


class Question:
    def __init__(
        self, project: Project, suspects: Sequence[Suspect], clean: Callable[[str], str]
    ) -> None:
        self.suspects = suspects
        self._project, self._clean = project, clean
        shown = {entry.id: entry for one in suspects for entry in (one.entry, *one.later)}
        self._handles = {key: f"e{number}" for number, key in enumerate(shown, start=1)}
        self._known = {self._handles[key]: entry for key, entry in shown.items()}
        self._kinds = {handle: entry.kind for handle, entry in self._known.items()}
        self._blocks = [block for one in suspects for block in self._blocks_of(one)]

    @classmethod
    def first_of(
        cls, project: Project, suspects: Sequence[Suspect], clean: Callable[[str], str], room: int
    ) -> "Question | None":
        """About as many as fit in `room` characters. None if not even the first one does."""
        fitting = None
        for count in range(1, min(len(suspects), _MOST_SUSPECTS) + 1):
            question = cls(project, suspects[:count], clean)
            if len(question._text("0" * 8, "")) > room - _COMPLAINT_CHARS:
                break
            fitting = question
        first = suspects[0]
        if not fitting and len(first.excerpts) > 1:
            return cls.first_of(project, [replace(first, excerpts=first.excerpts[:1])], clean, room)
        if not fitting and len(first.later) + len(first.lines) > 1:
            later = first.later[:-1] if len(first.later) > 1 or first.lines else first.later
            lines = first.lines if later != first.later else first.lines[: len(first.lines) // 2]
            return cls.first_of(project, [replace(first, later=later, lines=lines)], clean, room)
        return fitting

    def prompt(self, complaint: str = "") -> Prompt:
        tag = self._tag()
        grammar = reply_grammar(tag, self._kinds, may_add=False)
        with_excerpts = any(block.file for block in self._blocks)
        return Prompt(instructions(with_excerpts), self._text(tag, complaint), grammar)

    def proposals_in(self, reply: str, scanner: Scanner) -> list[Proposal]:
        """Raises ProtocolError."""
        operations = parse_reply(reply, self._tag(), self._kinds, may_add=False)
        return [screened(self._proposal(one, scanner), scanner) for one in operations]

    def _tag(self) -> str:
        return unforgeable_tag(self._text("", ""))

    def _text(self, tag: str, complaint: str) -> str:
        known = [
            (handle, entry.kind, self._clean(as_fields(entry)), entry.last_held)
            for handle, entry in self._known.items()
        ]
        return render(
            "prompts",
            "tidy.txt.j2",
            first_line=FIRST_LINE,
            project=self._project.label,
            tag=tag,
            known=known,
            evidence=[block.text for block in self._blocks],
            complaint=complaint,
        )

    def _blocks_of(self, suspect: Suspect) -> Iterator[EvidenceBlock]:
        handle = self._handles[suspect.entry.id]
        if suspect.lines:
            text = "\n".join([f"About {handle}, from git:", *suspect.lines])
            yield EvidenceBlock(suspect.entry, shorten(text, _BLOCK_CHARS), suspect.day)
        for later in suspect.later:
            told = shorten(self._clean(f"{later.title}\n{later.prose}"), _LATER_ENTRY_CHARS)
            text = f"About {handle}, from the later entry {self._handles[later.id]}:\n{told}"
            yield EvidenceBlock(suspect.entry, text, later.last_held, later)
        for file in dict.fromkeys(one.file for one in suspect.excerpts):
            said = (one.text for one in suspect.excerpts if one.file == file)
            text = "\n".join([f"About {handle}, from the instructions in {one_line(file)}:", *said])
            yield EvidenceBlock(suspect.entry, text, "", file=one_line(file))

    def _proposal(self, parsed: Parsed, scanner: Scanner) -> Proposal:
        target, absorbed = self._known[parsed.handle], self._known.get(parsed.absorbed)
        entries = [target, absorbed] if absorbed else [target]
        blocks = [block for block in self._blocks if block.about in entries]
        holders = [
            [block for block in blocks if _is_quoted(quote.words, block)]
            for quote in parsed.evidence
        ]
        quoted = [block for each in holders for block in each]
        # Evidence is no receipt: the entry keeps its own, and the commit tells why it changed.
        words = next((one_line(quote.words) for quote in parsed.evidence), "")
        proposal = Proposal(
            operation=parsed.operation,
            entry_id=target.id,
            project=self._project,
            kind=parsed.kind,
            fields=parsed.fields,
            receipts=(),
            date=max(
                [
                    *(one.last_held for one in entries),
                    *(block.day for block in quoted),
                    "1970-01-01",
                ]
            ),
            origin="distiller",
            absorbed_id=absorbed.id if absorbed else "",
            reason=words
            and f'the evidence says "{shorten(scanner.redact(words), MAX_QUOTE_CHARS)}"',
        )
        contradiction = _contradiction(parsed, holders, scanner)
        # The instructions lend names only to a change that the person will see.
        blocks = [block for block in blocks if contradiction or not block.file]
        if not holders or not all(holders):
            fault = "it does not quote the evidence about this entry"
        elif unknown := _unsupported(parsed, entries, blocks, scanner):
            fault = f"it has names that are not in the evidence ({shorten(unknown, 120)})"
        else:
            fault = _oversteps(parsed, target, quoted)
        if contradiction:
            why = f"{contradiction}. As for the change, {fault}" if fault else contradiction
            return proposal.held_for(HoldCode.CONTRADICTION, why)
        return proposal.held_for(HoldCode.RECEIPTS, fault) if fault else proposal


def _is_quoted(words: str, block: EvidenceBlock) -> bool:
    # The first line is ours, and shows nothing.
    is_telling = len("".join(words.split()).strip("*_`~").encode()) >= SHORTEST_QUOTE_BYTES
    return is_telling and occurs_in(words, block.text.partition("\n")[2])


def _contradiction(
    parsed: Parsed, holders: Sequence[Sequence[EvidenceBlock]], scanner: Scanner
) -> str:
    """If it quotes the instructions. They may be what is out of date, so the person decides."""
    for quote, blocks in zip(parsed.evidence, holders, strict=True):
        if file := next((block.file for block in blocks if block.file), ""):
            said = shorten(scanner.redact(one_line(quote.words)), MAX_QUOTE_CHARS)
            return f'the entry contradicts {file}, which says "{said}"'
    return ""


def _unsupported(
    parsed: Parsed, entries: Sequence[Entry], blocks: Sequence[EvidenceBlock], scanner: Scanner
) -> str:
    turns = [Turn(0, True, "assistant", block.day, block.text, "", "") for block in blocks]
    shown = [*entries, *(block.later for block in blocks if block.later)]
    recorded = "\n".join(value for entry in shown for value in entry.fields.values())
    # Redacted first, since the reason for the hold names some of these words.
    values = {name: scanner.redact(text) for name, text in parsed.fields.items() if name != "tags"}
    return ", ".join(Evidence(turns).unsupported(values, recorded))


def _oversteps(parsed: Parsed, target: Entry, quoted: Sequence[EvidenceBlock]) -> str:
    """A rule is the person's word, and anyone who can commit can write a subject."""
    if parsed.fields.get("scope") == "user":
        return "the code cannot show that an entry is personal"
    if parsed.operation == "merge" and not parsed.fields:
        return ""
    if "rule" not in (target.meta.get("type"), parsed.fields.get("type")):
        return ""
    if any(block.later and block.later.meta.get("type") == "rule" for block in quoted):
        return ""
    return "only the person, or a later rule, can make or change a rule"

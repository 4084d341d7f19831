"""A rule as a marked block in the instructions that the checkout's agents read."""

import os
import re
from pathlib import Path

from metadocs.base.errors import Failure, Problem
from metadocs.base.text import Fences, blocks, one_line
from metadocs.promote.checkout_file import CheckoutFile, PromotedFile
from metadocs.promote.inert import inert_in_instructions
from metadocs.promote.marks import END, checksum, mark, marks_in

_AGENTS = "AGENTS.md"
_CLAUDE = ("CLAUDE.md", ".claude/CLAUDE.md")
_OVERRIDE = "AGENTS.override.md"
_CODEX_BYTES = 32 * 1024
_IMPORT_DEPTH = 4
_IMPORT = re.compile(r"(?<![^\s\ufeff])@([^\s#\0]+)")
_NOT_PROSE = re.compile(r"(?s)`[^`\n]*`|<!--.*?(?:-->|\Z)")


def plan_rule(top: Path, entry_id: str, title: str, text: str) -> tuple[str, list[PromotedFile]]:
    """The block, and the files that it goes to."""
    is_repeated = one_line(text).startswith(title.rstrip("…"))
    content = inert_in_instructions(text if is_repeated else f"**{title}**\n\n{text}".strip())
    block = f"{mark(entry_id, content)}\n\n{content}\n\n{END}"
    files = _files_read(top, entry_id)
    return block, [_change(file, entry_id, block, content) for file in files]


def unread_warnings(top: Path, changes: list[PromotedFile]) -> list[Problem]:
    """Why Codex would not see the rule where it goes."""
    for change in changes:
        if str(change.target.file.path) != os.path.realpath(top / _AGENTS):
            continue
        if os.path.exists(top / _OVERRIDE):
            cause = f"Codex reads {_OVERRIDE} instead of {_AGENTS}."
            return [Problem("rule_unread", cause, "Copy the rule there, or remove that file.")]
        if len(change.content) > _CODEX_BYTES:
            cause = f"{_AGENTS} is over 32 KiB, and by default Codex reads no further."
            return [Problem("rule_unread", cause, "Move the rule up, with its two comments.")]
    return []


def _files_read(top: Path, entry_id: str) -> list[CheckoutFile]:
    """So that each agent that has instructions here reads the rule once."""
    agents = CheckoutFile.read(top, _AGENTS)
    claudes = [CheckoutFile.read(top, name) for name in _CLAUDE if os.path.lexists(top / name)]
    if not claudes:
        return [agents]
    # Where git cannot make links, it checks one out as a file that holds the target's name.
    has_agents = os.path.lexists(top / _AGENTS) and agents.text not in _CLAUDE
    reaches_claude = any(
        one.is_same(agents) or one.text == _AGENTS or _imports(one.file.path, agents.file.path, top)
        for one in claudes
    )
    files = [agents] if has_agents or reaches_claude else []
    holding = [one for one in claudes if marks_in(one.text, entry_id)]
    for file in holding if holding or reaches_claude else claudes[:1]:
        if not any(map(file.is_same, files)):
            files.append(file)
    return files


def _imports(start: Path, wanted: Path, top: Path) -> bool:
    """Whether Claude Code gets from one file to the other by `@path`, within the checkout."""
    reached = {start}
    for _ in range(_IMPORT_DEPTH):
        readable = [path for path in reached if path.is_relative_to(top) and os.path.isfile(path)]
        reached = {imported for path in readable for imported in _imported_by(path)}
        if wanted in reached:
            return True
    return False


def _imported_by(path: Path) -> list[Path]:
    parts = blocks(path.read_text("utf-8", "replace"))
    prose = "\n".join("\n".join(lines) for fence, lines in parts if fence is None)
    names = _IMPORT.findall(_NOT_PROSE.sub(" ", prose))
    return [Path(os.path.realpath(path.parent / name)) for name in names]


def _change(file: CheckoutFile, entry_id: str, block: str, content: str) -> PromotedFile:
    text = file.text
    if not (marks := marks_in(text, entry_id)):
        # The person has written it themselves, or has taken our comments off.
        has_it = f"\n{_lines(content)}\n" in f"\n{_lines(text)}\n"
        return file.unchanged() if has_it else _appended(file, block)
    inner, end, after = text[marks[0].end() :].partition(END)
    if len(marks) > 1 or not end or checksum(inner) != marks[0]["sum"]:
        raise file.edited_by_hand("delete the rule with its `metadocs:promoted` comments")
    if checksum(inner) == checksum(content):
        return file.unchanged()
    return file.with_text(block, text[: marks[0].start()], after)


def _appended(file: CheckoutFile, block: str) -> PromotedFile:
    lines, fences = file.text.removeprefix("\ufeff").splitlines(keepends=True), Fences()
    prose = "".join(line for line in lines if not fences.holds(line))
    if fences.open or re.search(r"(?m)^ {0,3}<!--", prose.rpartition("-->")[2]):
        raise Failure(
            "file_unusable",
            f"{file.name} ends inside a code fence or a comment, which would swallow the rule.",
            "Close it, then promote again.",
        )
    gap = ""
    if lines and not lines[-1].endswith(("\n", "\r")):
        gap += "\n"
    if lines and lines[-1].strip():
        gap += "\n"
    return file.with_text(f"{gap}{block}\n", before=file.text)


def _lines(text: str) -> str:
    """Less empty lines and the marks of a list."""
    stripped = (line.strip(" \t\ufeff").removeprefix("- ") for line in text.splitlines())
    return "\n".join(filter(None, stripped))

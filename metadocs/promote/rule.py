"""A rule as a marked block in the instructions that the checkout's agents read."""

import os
import re
from pathlib import Path

from metadocs.base.errors import Failure, Problem
from metadocs.base.text import Fences, one_line
from metadocs.projects.instruction_files import AGENTS, CLAUDE, CODEX_BYTES, OVERRIDE, imported_from
from metadocs.promote.checkout_file import CheckoutFile, PromotedFile
from metadocs.promote.inert import inert_in_instructions
from metadocs.promote.marks import END, checksum, mark, marks_in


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
        if str(change.target.file.path) != os.path.realpath(top / AGENTS):
            continue
        if os.path.exists(top / OVERRIDE):
            cause = f"Codex reads {OVERRIDE} instead of {AGENTS}."
            return [Problem("rule_unread", cause, "Copy the rule there, or remove that file.")]
        if len(change.content) > CODEX_BYTES:
            cause = f"{AGENTS} is over 32 KiB, and by default Codex reads no further."
            return [Problem("rule_unread", cause, "Move the rule up, with its two comments.")]
    return []


def _files_read(top: Path, entry_id: str) -> list[CheckoutFile]:
    """So that each agent that has instructions here reads the rule once."""
    agents = CheckoutFile.read(top, AGENTS)
    claudes = [CheckoutFile.read(top, name) for name in CLAUDE if os.path.lexists(top / name)]
    if not claudes:
        return [agents]
    # Where git cannot make links, it checks one out as a file that holds the target's name.
    has_agents = os.path.lexists(top / AGENTS) and agents.text not in CLAUDE
    is_link = any(one.is_same(agents) or one.text == AGENTS for one in claudes)
    imported = imported_from([one.file.path for one in claudes], top)
    reaches_claude = is_link or agents.file.path in imported
    files = [agents] if has_agents or reaches_claude else []
    holding = [one for one in claudes if marks_in(one.text, entry_id)]
    for file in holding if holding or reaches_claude else claudes[:1]:
        if not any(map(file.is_same, files)):
            files.append(file)
    return files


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

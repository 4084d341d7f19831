"""The instructions that agents read at the top of a checkout: AGENTS.md, CLAUDE.md and the like."""

import os
from collections.abc import Iterable
from pathlib import Path

from metadocs.base.patterns import lazy_pattern
from metadocs.base.text import blocks

AGENTS = "AGENTS.md"
CLAUDE = ("CLAUDE.md", ".claude/CLAUDE.md")
OVERRIDE = "AGENTS.override.md"
# By default Codex reads no further.
CODEX_BYTES = 32 * 1024
ALL = (AGENTS, *CLAUDE)

# An agent reads the first of its groups that the checkout has a file of.
_READ_BY = {
    "claude": (CLAUDE, (AGENTS,)),
    "codex": ((OVERRIDE,), (AGENTS,)),
    "gemini": (("GEMINI.md",),),
    "opencode": ((AGENTS,), CLAUDE[:1]),
}
_MOST_BYTES = 128 * 1024
_MOST_FILES = 20
_IMPORT_DEPTH = 4
_IMPORT = lazy_pattern(r"(?<![^\s\ufeff])@([^\s#\0]+)")
_NOT_PROSE = lazy_pattern(r"(?s)`[^`\n]*`|<!--.*?(?:-->|\Z)")


def read_instructions(top: str | Path, agent: str | None = None) -> dict[str, str]:
    """Their texts, by path from the top. With no agent, those of AGENTS.md and CLAUDE.md.

    What lies outside the checkout is not read, since a repository can bring a link to any file.
    """
    top = Path(os.path.realpath(top))
    groups = _READ_BY.get(agent, ((AGENTS,),)) if agent else (ALL,)
    names = next((one for one in groups if any(os.path.isfile(top / it) for it in one)), ())
    files = [Path(os.path.realpath(top / name)) for name in names]
    if agent in (None, "claude"):
        files += imported_from([one for one in files if one.name != AGENTS], top)
    texts, room = {}, CODEX_BYTES if agent == "codex" else _MOST_BYTES
    for file in list(dict.fromkeys(files))[:_MOST_FILES]:
        if text := _text_of(file, top, room):
            texts[file.relative_to(top).as_posix()] = text
            room -= len(text)
    return texts


def imported_from(files: Iterable[Path], top: Path) -> list[Path]:
    """What Claude Code reaches from these by `@path`, through files of the checkout."""
    reached: dict[Path, None] = {}
    for _ in range(_IMPORT_DEPTH):
        named = dict.fromkeys(one for file in files for one in _imported_by(file, top))
        files = [one for one in named if one not in reached]
        reached |= named
    return list(reached)


def _imported_by(file: Path, top: Path) -> list[Path]:
    parts = blocks(_text_of(file, top, _MOST_BYTES))
    prose = "\n".join("\n".join(lines) for fence, lines in parts if fence is None)
    names = _IMPORT.findall(_NOT_PROSE.sub(" ", prose)) if "@" in prose else []
    return [Path(os.path.realpath(file.parent / name)) for name in dict.fromkeys(names)]


def _text_of(file: Path, top: Path, most_bytes: int) -> str:
    """Nothing for a file that cannot be read, as its agent gets nothing."""
    if not file.is_relative_to(top) or not os.path.isfile(file):
        return ""
    try:
        with file.open("rb") as stream:
            return stream.read(most_bytes).decode("utf-8-sig", "replace")
    except OSError:
        return ""

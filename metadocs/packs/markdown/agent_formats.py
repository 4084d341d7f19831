"""How Claude Code, Codex and Gemini CLI lay out their own memory, and whose each note is."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from metadocs.packs.markdown.files import claude_slug
from metadocs.packs.markdown.notes import SourceNote, in_parts, numbered, one_for_each_item
from metadocs.packs.markdown.outline import Block, Outline, Section, joined
from metadocs.sources.readers.gemini.reader import folder_of

CODEX_FILES = ("MEMORY.md", "memory_summary.md")
GEMINI_FILE = "GEMINI.md"
# Claude Code cuts a longer name here, and adds a hash.
_SLUG_CHARS = 200
_CODEX_FOLDER = re.compile(r"(?m)^applies_to:.*?\bcwd=`?([/~].*?)`?(?:[;,]| and | plus |$)")
_CODEX_TASKS = re.compile(r"(?: ?\[Task [0-9, ]+\])+$", re.MULTILINE)


def agent_of(path: Path) -> str:
    """Whose memory a folder or file is, by its shape. Empty if it is no agent's."""
    folder = path if path.is_dir() else path.parent
    if (folder / CODEX_FILES[1]).is_file() or folder.parts[-2:] == (".codex", "memories"):
        return "codex"
    if path.parts[-2:] == (".gemini", GEMINI_FILE):
        return "gemini"
    if folder.name != "memory":
        return ""
    if folder.parts[-4:-2] == (".gemini", "tmp"):
        return "gemini"
    is_claudes = folder.parts[-3:-2] == ("projects",) and folder.parent.name.startswith("-")
    return "claude" if is_claudes else ""


def working_folder(agent: str, memory: Path, known: Collection[str]) -> str:
    """The one that a project's `memory` folder is about. `known` are those of past sessions."""
    if agent == "gemini":
        folder = folder_of(memory.parent, "")
        return folder if folder.startswith("/") else ""
    slug = memory.parent.name
    found = {one for one in known if claude_slug(one)[:_SLUG_CHARS] == slug[:_SLUG_CHARS]}
    found = found or set(_spelling(slug, "/"))
    # `a-b` and `a/b` have one name, and a guess could put the notes into another project.
    return found.pop() if len(found) == 1 else ""


def codex_notes(source: str, document: Outline) -> Iterator[tuple[str, list[SourceNote]]]:
    """Each group with its working folder, if it names one."""
    root, like = document.root, SourceNote(source, "", "")
    if source.endswith(CODEX_FILES[1]):
        yield "", _personal_items(like, root, "user preferences")
        return
    for group in [root] if root.title else root.children:
        folder = _CODEX_FOLDER.search(joined(group.blocks))
        subject = group.title.removeprefix("Task Group:").strip()
        notes: list[SourceNote] = []
        # The sections about single tasks only point to Codex's other files.
        for section in group.children:
            if not re.match(r"Task [0-9]", section.title):
                kind = "gotcha" if section.title.startswith("Failures") else "fact"
                blocks = list(map(_without_tasks, section.flattened()))
                notes += in_parts(replace(like, type=kind), f"{subject}: {section.title}", blocks)
        yield os.path.expanduser(folder[1]) if folder else "", numbered(notes)


def gemini_notes(source: str, document: Outline) -> list[SourceNote]:
    """Only what Gemini added to the person's own instructions."""
    return _personal_items(SourceNote(source, "", ""), document.root, "gemini added memories")


def _personal_items(like: SourceNote, root: Section, heading: str) -> list[SourceNote]:
    sections = [root]
    for section in sections:
        sections += section.children
    blocks = [block for one in sections if one.title.lower() == heading for block in one.blocks]
    return numbered(one_for_each_item(replace(like, is_personal=True), blocks))


def _without_tasks(block: Block) -> Block:
    return replace(block, text=_CODEX_TASKS.sub("", block.text))


def _spelling(slug: str, folder: str) -> Iterator[str]:
    """The folders under this one that Claude Code would give that name."""
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for path in (os.path.join(folder, name) for name in names):
        spelt = claude_slug(path)
        if spelt == slug and os.path.isdir(path):
            yield path
        elif slug.startswith(f"{spelt}-"):
            yield from _spelling(slug, path)

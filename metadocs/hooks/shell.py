"""What a tool's command reads or edits, and which of its output can be an error that it met."""

import os
import re
from itertools import dropwhile
from typing import NamedTuple

from metadocs.base.shell import programs_in, unquoted

_MOST_CHARS = 8_000
_PATCHED = re.compile(r"(?m)^\*\*\* (?:Update File|Add File|Delete File|Move to): (.+?)\r?$")
# What may stand before the program that does the work.
_BEFORE_PROGRAM = re.compile(
    r"\w+=.*|-.*|[\d.]+[smh]?|[{}!]|(?:.*/)?python[\d.]*"
    r"|env|sudo|time|timeout|nice|command|exec|uv|uvx|pipx|poetry|run|if|then|do|else"
)
_READERS = frozenset({"cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "tee"})
_VIEWERS = _READERS | {"grep", "egrep", "rg", "ag", "ls", "find", "wc", "sort", "uniq", "cut"}
_GIT_VIEWS = frozenset({"diff", "show", "log", "blame", "grep", "status"})
_HEADING_CHARS = 20
_LOG = re.compile(r"(?i).*(?:\.(?:log|out|output|err|txt)|/logs?/.*)|/tmp/[^/]*")


class ShellStep(NamedTuple):
    """One program of a command line."""

    program: str
    arguments: tuple[str, ...]
    # Of `<` and `>`.
    redirected: tuple[str, ...]

    @property
    def is_a_view(self) -> bool:
        if self.program == "git":
            return bool(_GIT_VIEWS.intersection(self.arguments[:2]))
        return self.program in _VIEWERS

    @property
    def only_frames(self) -> bool:
        """It moves, or prints a heading between the outputs of the others."""
        if self.program in ("echo", "printf"):
            said = " ".join(self.arguments)
            return len(said) <= _HEADING_CHARS or "---" in said or "===" in said
        return self.program in ("cd", "pwd", "true")


def steps_of(command: str) -> list[ShellStep]:
    """Not a shell's whole grammar. What it misreads names no file that exists."""
    steps = []
    for one in programs_in(command[:_MOST_CHARS]):
        if words := list(dropwhile(_BEFORE_PROGRAM.fullmatch, map(unquoted, one.words))):
            steps.append(
                ShellStep(os.path.basename(words[0]), tuple(words[1:]), tuple(one.redirected))
            )
    return steps


def patched_files(command: str) -> list[str]:
    """Those of Codex's `apply_patch`, as a tool or through the shell."""
    return _PATCHED.findall(command) if "*** Begin Patch" in command else []


def opened_files(steps: list[ShellStep], folder: str) -> list[str]:
    found = []
    # Claude Code names the folder that a command ended in, and the others where it began.
    current = folder
    for step in steps:
        if step.program == "cd" and step.arguments:
            current = absolute(step.arguments[-1], current)
        names = step.redirected + (step.arguments if step.program in _READERS else ())
        for name in names:
            places = (absolute(name, current), absolute(name, folder))
            found += [path for path in places if os.path.isfile(path)][:1]
    return found


def met_in(output: str, steps: list[ShellStep]) -> str:
    """An error's words in the source or in a diff were not met, but those in a log were."""
    working = [step for step in steps if not step.only_frames]
    words = (word for step in working for word in (*step.arguments, *step.redirected))
    if not working or not all(step.is_a_view for step in working):
        return output
    if any(map(_LOG.fullmatch, words)):
        return output
    complaints = ("fatal: ", "error: ", *(f"{step.program}: " for step in working))
    return "\n".join(line for line in output.splitlines() if line.startswith(complaints))


def absolute(name: str, folder: str) -> str:
    name = re.sub(r"^\$(?:HOME|\{HOME\})(?=/)", "~", name.replace("\0", ""))
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name)))

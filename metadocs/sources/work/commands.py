"""What a command line does: what it runs, shows and commits, and in which folder."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from metadocs.base.patterns import lazy_pattern
from metadocs.base.shell import Program, programs_in, unquoted

# Stands for a script or a long text that was part of a command.
LEFT_OUT = "…"
UNKNOWN_FOLDER = "?"
_LONGEST_WORD = 200
_MOST_WORDS = 40

_ASSIGNMENT = lazy_pattern(r"[A-Za-z_]\w*=")
_BEFORE_A_PROGRAM = lazy_pattern(
    r"if|then|else|elif|do|while|until|!|\{|time|env|sudo|nohup|exec|g?timeout|\d+[smh]?"
)
# These are matched against a program's name and its arguments.
_SHOWS = lazy_pattern(
    r"""(?:
    z?cat|bat|tac|nl|head|tail|less|more|sed|g?awk|[efz]?grep|rg|ag|ack|cut|sort|uniq|tr|column
    |jq|yq|diff|comm|strings|xxd|od|hexdump|base64|printenv|man|xargs|find\ .*-exec|pbpaste
    |curl|wget|https?|xh|lynx|w3m|journalctl|dmesg|sqlite3|psql|mysql|redis-cli|metadocs
    |git\ (?:diff|show|log|blame|grep|cat-file|reflog|range-diff|config|stash\ show|notes)
    |(?:gh|glab)\ (?:api|search|\S+\ (?:view|list|diff|checks|status|watch|trace))
    |(?:ssh|docker|podman|kubectl|(?:ba|z)?sh)\ .*(?<![a-z])(?:cat|tail|head|grep|curl|logs)\S*
    |(?!git\ )\S+(?:\ \S+){0,3}?\ (?:logs?|doc|help|--help|json\.tool|pydoc)
    )(?:\ |$)""",
    re.VERBOSE,
)
_SHOWS_ONLY_NAMES = lazy_pattern(
    r"git (?!.* (?:-p|--patch)\b).* --(?:stat|shortstat|name-only|name-status|oneline|quiet)\b"
    r"|sed -\w*i|git config \S+ \S"
)
_INCIDENTAL = lazy_pattern(
    r"""(?:
    cd|pushd|popd|pwd|ls|tree|find|fd|stat|file|wc|du|df|ps|pgrep|lsof|which|type|command|date
    |sleep|echo|printf|true|false|:|test|\[\[?|cmp|export|unset|set|source|\.|read|exit|wait|kill
    |pkill|trap|for|done|fi|case|esac|\}|mkdir|mktemp|touch|rm|rmdir|cp|mv|ln|chmod|tee|sed
    |git\ (?:status|add|branch|remote|rev-parse|rev-list|ls-\w+|merge-base|check-ignore|show-ref
        |for-each-ref|describe|diff|log|show|config|stash\ list|worktree\ list)
    )(?:\ |$)""",
    re.VERBOSE,
)
_KEEPS_THE_END = ("tail", "tee", "cat")
_SCRIPT_FOLLOWS = lazy_pattern(
    r"\b(?:python[\d.]*|node|ruby|perl|php|deno|bun|tsx|(?:ba|z)?sh) (?:-\S+ )?-l?[cerp] "
)
_MESSAGE_OPTION = lazy_pattern(r"(?:-[aqsnv]*m|--message=?)(.*)", re.DOTALL)


class AskedCommit(NamedTuple):
    # Empty where the command line does not give it.
    subject: str
    folder: str


@dataclass
class Command:
    # The programs that do something, without pipes, redirections, scripts or commit messages.
    steps: list[str] = field(default_factory=list)
    commits: list[AskedCommit] = field(default_factory=list)
    folder: str = ""
    # Its output may hold a file, a page or a log.
    shows_contents: bool = False
    # A step can fail, and the command still exit with 0.
    hides_status: bool = False
    # The end of a step's output may be missing.
    filters_output: bool = False
    # The exit code may be that of a program that is no step.
    ends_otherwise: bool = False
    runs_inline_script: bool = False
    runs_git: bool = False
    amends: bool = False


def understand(line: str, folder: str) -> Command:
    command = Command(folder=folder)
    written: set[str] = set()
    reads_step = False
    for program in programs_in(line):
        words = _from_its_name(program.words)
        if not words:
            continue
        words, place = _without_git_options(words, folder)
        gist, is_piped = _gist(words), program.follows.startswith("|") and program.follows != "||"
        shows = bool(_SHOWS.match(gist)) and not _SHOWS_ONLY_NAMES.match(gist)
        command.hides_status |= bool(command.steps) and program.follows != "&&"
        command.runs_git |= words[0] == "git"
        reads_step = (reads_step and is_piped) or (shows and unquoted(words[-1]) in written)
        command.ends_otherwise = True
        if reads_step:
            command.filters_output |= words[0] not in _KEEPS_THE_END
        elif words[0] in ("cd", "pushd"):
            folder = _moved(folder, words[-1] if words[1:] else "~")
        elif shows:
            command.shows_contents |= not program.writes_to and program.heredoc is None
        elif not _INCIDENTAL.match(gist):
            _add_step(command, program, words, place)
            written.add(program.writes_to)
            reads_step = True
    return command


def _add_step(command: Command, program: Program, words: list[str], folder: str) -> None:
    gist = _gist(words)
    if words[:2] == ["git", "commit"]:
        if "--dry-run" not in words:
            command.commits.append(AskedCommit(_subject(words, program.heredoc), folder))
        command.amends = "--amend" in words
        words = words[:2]
    elif program.heredoc is not None:
        command.runs_inline_script = True
        if not any(map(_is_a_text, words)):
            words = [*words, LEFT_OUT]
    elif script := _SCRIPT_FOLLOWS.search(gist):
        command.runs_inline_script = True
        words = [*words[: gist.count(" ", 0, script.end())], LEFT_OUT]
    # A word goes whole or not at all, so that no secret is cut before it is found.
    kept = [LEFT_OUT if _is_a_text(word) else word for word in words[:_MOST_WORDS]]
    command.steps.append(" ".join(kept))
    command.filters_output |= bool(program.writes_to)
    command.folder, command.ends_otherwise = folder, False


def _is_a_text(word: str) -> bool:
    return len(word) > _LONGEST_WORD or "\n" in word or "\0" in word


def _from_its_name(words: list[str]) -> list[str]:
    for place, word in enumerate(words):
        if not _ASSIGNMENT.match(word) and not _BEFORE_A_PROGRAM.fullmatch(word):
            return [
                re.sub(r"^(?:/usr(?:/local)?|/opt/homebrew)?/bin/", "", word),
                *words[place + 1 :],
            ]
    return []


def _gist(words: list[str]) -> str:
    return " ".join(
        word[:_LONGEST_WORD].replace(" ", "_").replace("\n", "_") for word in words[:_MOST_WORDS]
    )


def _without_git_options(words: list[str], folder: str) -> tuple[list[str], str]:
    """Also the folder that the program works in."""
    if words[0] != "git":
        return words, folder
    place = 1
    while place + 1 < len(words) and words[place].startswith("-"):
        if words[place] == "-C":
            folder = _moved(folder, words[place + 1])
        place += 2 if words[place] in ("-C", "-c") else 1
    return ["git", *words[place:]], folder


def _moved(folder: str, word: str) -> str:
    target = unquoted(word)
    if "--show-toplevel" in target:
        return folder
    if target == "-" or "$" in target or "`" in target:
        return UNKNOWN_FOLDER
    if folder == UNKNOWN_FOLDER and not target.startswith(("/", "~")):
        return folder
    return os.path.normpath(target if target.startswith("~") else os.path.join(folder, target))


def _subject(words: list[str], heredoc: str | None) -> str:
    message = heredoc or ""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if option := _MESSAGE_OPTION.fullmatch(word):
            given = option[1] or following
            if "\0" not in given:
                message = "" if given.lstrip('"').startswith("$") else unquoted(given)
            break
    return message.strip().partition("\n")[0]

"""Telling from a command's output whether it failed, and which lines say why.

The rules are for kinds of tools. They name the lines to keep, so the source lines that a traceback
or a compiler quotes are left behind with all the rest.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from string import ascii_uppercase, digits
from typing import NamedTuple

from metadocs.base.patterns import lazy_pattern
from metadocs.base.substrings import Substrings
from metadocs.base.text import one_line, visible
from metadocs.sources.work.commands import Command

MOST_LINES = 5
# A longer line is data. It is dropped and not cut, so that no secret is cut before it is found.
_LONGEST_LINE = 1000
# How much is read at each end of a long output.
_END_CHARS = 30_000


def _any_of(*patterns: str) -> re.Pattern[str]:
    return lazy_pattern("|".join(patterns))


def _in_any_case(word: str) -> Iterator[str]:
    return map("".join, product(*zip(word, word.upper(), strict=True)))


_FILE = r"(?:[A-Za-z]:)?[\w./\\@+~-]+\.[A-Za-z]\w{0,5}"
# What task runners and container builds put before each line.
_LABEL = lazy_pattern(
    r"(?:\[(?!ERROR|FAIL)[\w:./ -]{1,40}\] |#\d+ [\d.]+ |[\w@/-]+:[a-z][\w:-]*: (?=\S))"
)
# One test, named as failed.
_FAILED_TEST = _any_of(
    r"\s*--- FAIL: ",  # go
    r"(?:FAILED|ERROR) \S+(?:::|\.py)|\S+::\S+ FAILED",  # pytest
    r"(?:FAIL|ERROR): \w+ \(",  # unittest
    r"\s*● .+ \u203a |\s*FAIL +\S+\.\w+(?: |$)|\(fail\) ",  # jest, vitest, bun
    r"test \S+ \.\.\. FAILED",  # cargo
    r"\s*not ok \d|rspec \./|\S+ > .+ FAILED$|\s*Failed \S+ \[\d",  # TAP, rspec, gradle, dotnet
)
# The last word of a test runner, a linter or a build tool.
_SUMMARY = _any_of(
    r"FAIL(?:\t|$|\s+\S+\s+(?:\[|[\d.]+s))|FAILED \(|FAILURES!|test result: FAILED|Failed! +-",
    r"[=\s]*(?:Tests?(?: Files| Suites)?:? +)?(?:\d+ \w+, )*[1-9]\d* (?:failed|failing)\b",
    r"=* ?(?:\d+ \w+, )*[1-9]\d* errors? in [\d.]+s|(?:\d+ \w+, )+[1-9]\d* failures?\b",
    r"Found [1-9]\d* errors?\b(?!.*\b0 remaining)|✖ \d+ problems? \([1-9]|\S.*\.\.\.Failed$",
    r"(?i:BUILD FAIL(?:ED|URE))|g?make(?:\[\d+\])?: \*\*\*|ERROR task failed|\s*ELIFECYCLE",
)
# What programs say when they stop.
_ERROR = _any_of(
    # Compilers and linters.
    rf"(?:vet: )?{_FILE}(?::\d+:\d+:?|\(\d+,\d+\):) (?!(?i:warning|note|info|help)\b)\S",
    rf"{_FILE}:\d+: (?:fatal )?error\b|e: \S+\.kts?\b|\s+\d+:\d+ +error ",
    r"[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]",
    # The end of a traceback.
    r'\s*(?:Uncaught |Caused by: |Exception in thread "[^"]*" )?'
    r"(?:[\w$]+[.:]+)*[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?: \S",
    r"(?:\w+\.)*[A-Z]\w*(?:Error|Exception)$|(?:[a-z_]\w*\.)+[A-Z]\w+: \S|Exception: \S",
    rf"{_FILE}:\d+:in .*\([\w:]+\)$|panic: |thread '.*panicked at|Segmentation fault",
    # Other programs, package managers and git.
    r"(?i:(?:php )?(?:fatal |parse )?error|fatal)(?:\[\w+\]| [A-Z]+\d+)?: +\S|\[ERROR\] \S",
    r"npm (?:ERR!|error) (?!A complete log)\S|\s*ERR_[A-Z_]+ ",
    r"CONFLICT \(| ! \[(?:remote )?rejected\]",
    # Shells and linkers.
    r"(?:\(eval\)|[\w./-]+):.*(?:command not found|: not found$|[Pp]ermission denied"
    r"|[Nn]o such file or directory|syntax error|No module named|undefined reference)",
)
# A line that fits one of the three rules above has one of these in it, or a dotted class name.
# Looking for them is ten times quicker than trying the rules on every line.
_HINTS = Substrings(
    [
        *(form for word in ("faile", "failu") for form in _in_any_case(word)),
        *("FAIL", "(fail) ", " failing", "not ok ", "rspec ./"),
        *(form for word in ("error", "fatal") for form in _in_any_case(word)),
        *("ERR", "Exception", "panic", "Segmentation"),
        *("ELIFECYCLE", ": ***", "CONFLICT (", "rejected]", ".kt", "●", "✖", "not found"),
        *("ermission denied", "o such file", "No module named", "undefined reference"),
        *(f"{digit}{after}" for digit in digits for after in ("): ", ":in ", " [*] ", " `")),
        *(f"{digit}:{other}" for digit, other in product(digits, digits)),
        *(f"{digit} {capital}" for digit, capital in product(digits, ascii_uppercase)),
    ]
)
_DOTTED_CLASS = lazy_pattern(r"\.[A-Z]\w++: ")
# These explain a failure, but runs that pass can print them too.
_DETAIL = _any_of(
    r"E +(?:assert |[\w.]*(?:Error|Exception|Failed)\b|[a-z_.]+\.[A-Z]\w+:|fixture )",
    rf"\s*{_FILE}:\d+: (?!in \S+$|note:|warning:)\S.* |assertion .*failed",
    # Not a line of source that opens with the same word.
    r"\s+(?:Error|Expected|Received|expected|actual|left|right) ?:\s+(?!.* = ).*[^,;{:]$",
)
_SUCCESS = _any_of(
    r"ok\s|PASS$|OK\b|test result: ok|[=\s]*(?:Tests?:? +)?\d+ (?:passed|passing)\b",
    r"0 issues|All checks passed|Success|(?i:build succe)|\d+ \w+, 0 failures",
)
_COMPLAINS = lazy_pattern(
    r"(?i)\b(?:errors?|fail\w*|not|no|cannot|can't|unable|invalid|unknown|missing|denied|refused"
    r"|expected|assert\w*|should|want|required|must|exceeded|timed out)\b"
)
# Source or data, and not a sentence.
_IS_QUOTED = lazy_pattern(r"[^\w\s]|\d+\s|\s(?:.*[=;{(\"']|[^:]*:?$)")
_STARTS_A_TEST = lazy_pattern(r"=== (?:RUN|CONT|NAME) +(\S+)")


class Outcome(NamedTuple):
    """With no errors and no pass, nothing is known."""

    errors: tuple[str, ...] = ()
    passed: bool = False


class Output:
    """What a command printed, and the lines of it that tell of trouble."""

    def __init__(self, printed: str) -> None:
        if len(printed) > 2 * _END_CHARS:
            start, end = printed[:_END_CHARS], printed[-_END_CHARS:]
            printed = start[: start.rfind("\n") + 1] + end.partition("\n")[2]
        self._text = visible(printed)
        self.tests: list[str] = []
        self.summaries: list[str] = []
        self.errors: list[str] = []
        for line in map(_unlabelled, _worth_reading(_hinted_lines(f"{self._text}\n"))):
            if _SUMMARY.match(line):
                self.summaries.append(line)
            if _FAILED_TEST.match(line):
                self.tests.append(line)
            elif _ERROR.match(line):
                self.errors.append(line)

    @property
    def tells_of_trouble(self) -> bool:
        return bool(self.tests or self.summaries or self.errors)

    def lines(self) -> list[str]:
        return [*map(_unlabelled, _worth_reading(self._text.split("\n")))]

    def ending(self) -> list[str]:
        """The last lines, as printed. Without trouble, `judge` reads no others."""
        return [*islice(_worth_reading(_lines_backwards(self._text)), 3)][::-1]


def judge(command: Command, output: Output, exit_code: int | None) -> Outcome:
    """`exit_code` is None where the agent did not record it."""
    tests, summaries, errors = output.tests, output.summaries, output.errors
    ending = [*map(_unlabelled, output.ending())]
    stopped = bool(exit_code) and not command.ends_otherwise
    if not (tests or summaries or stopped):
        surely_passed = exit_code == 0 and not command.hides_status
        if surely_passed or any(map(_SUCCESS.match, ending)):
            return Outcome(passed=True)
    # A script may have printed anything, such as a log. Only its own end is sure to be no display.
    if command.runs_inline_script:
        return Outcome(tuple(map(one_line, errors[-1:])) if stopped else ())
    if output.tells_of_trouble:
        lines = output.lines()
        causes = errors + _details(lines, tests)
        if not (tests or causes):
            causes = _last_word(lines[: lines.index(summaries[0])]) + summaries[:1]
        return Outcome(_chosen(lines, tests, causes))
    # Higher codes tell of a timeout or a signal.
    if stopped and exit_code in range(1, 124):
        return Outcome(tuple(map(one_line, _last_word(ending))))
    return Outcome(passed=not exit_code and not (command.filters_output and ending))


def _hinted_lines(text: str) -> Iterator[str]:
    end = -1
    classes = (found.start() for found in _DOTTED_CLASS.finditer(text))
    for place in sorted([*_HINTS.starts_in(text), *classes]):
        if place > end:
            end = text.index("\n", place)
            yield text[text.rfind("\n", 0, place) + 1 : end]


def _lines_backwards(text: str) -> Iterator[str]:
    end = len(text)
    while end > 0:
        start = text.rfind("\n", 0, end)
        yield text[start + 1 : end]
        end = start


def _worth_reading(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if line.strip() and len(line) <= _LONGEST_LINE)


def _unlabelled(line: str) -> str:
    label = _LABEL.match(line)
    return line[label.end() if label else 0 :].rstrip()


def _details(lines: list[str], failed_tests: list[str]) -> list[str]:
    """Less what tests that passed have logged."""
    failed = {word for line in failed_tests for word in line.split()}
    found, wanted = [], True
    for line in lines:
        if started := _STARTS_A_TEST.match(line):
            wanted = started[1] in failed
        elif _FAILED_TEST.match(line):
            wanted = True
        elif wanted and _DETAIL.match(line):
            found.append(line)
    # A test may log each of its steps before the one that went wrong.
    return sorted(found, key=lambda line: not _COMPLAINS.search(line))


def _chosen(lines: list[str], tests: list[str], causes: list[str]) -> tuple[str, ...]:
    """Some of what failed and some of why, in the order in which they were printed."""
    ranked = dict.fromkeys([*tests[:2], *causes, *tests[2:]])
    best = sorted(list(ranked)[:MOST_LINES], key=lines.index)
    return tuple(dict.fromkeys(map(one_line, best)))


def _last_word(lines: list[str]) -> list[str]:
    """Of a program that no rule knows."""
    return [line for line in lines[-1:] if _COMPLAINS.search(line) and not _IS_QUOTED.match(line)]

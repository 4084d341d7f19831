"""Telling from a command's output whether it failed, and which lines say why.

The rules are for kinds of tools. They name the lines to keep, so the source lines that a traceback
or a compiler quotes are left behind with all the rest.
"""

import re
from typing import NamedTuple

from metadocs.base.patterns import lazy_pattern
from metadocs.base.text import one_line, visible
from metadocs.sources.work.commands import Command

MOST_LINES = 5
# A longer line is data. It is dropped and not cut, so that no secret is cut before it is found.
_LONGEST_LINE = 1000
# How much is read at each end of a long output.
_END_CHARS = 30_000


def _any_of(*patterns: str) -> re.Pattern[str]:
    return lazy_pattern("|".join(patterns))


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


def judge(command: Command, output: str, exit_code: int | None) -> Outcome:
    """`exit_code` is None where the agent did not record it."""
    if not command.steps or command.shows_contents:
        return Outcome()
    lines = _lines(output)
    tests = [line for line in lines if _FAILED_TEST.match(line)]
    summaries = [line for line in lines if _SUMMARY.match(line)]
    stopped = bool(exit_code) and not command.ends_otherwise
    if not (tests or summaries or stopped):
        surely_passed = exit_code == 0 and not command.hides_status
        if surely_passed or any(map(_SUCCESS.match, lines[-3:])):
            return Outcome(passed=True)
    errors = [line for line in lines if _ERROR.match(line) and line not in tests]
    # A script may have printed anything, such as a log. Only its own end is sure to be no display.
    if command.runs_inline_script:
        return Outcome(tuple(map(one_line, errors[-1:])) if stopped else ())
    if tests or summaries or errors:
        causes = errors + _details(lines, tests)
        if not (tests or causes):
            causes = _last_word(lines[: lines.index(summaries[0])]) + summaries[:1]
        return Outcome(_chosen(lines, tests, causes))
    # Higher codes tell of a timeout or a signal.
    if stopped and exit_code in range(1, 124):
        return Outcome(tuple(map(one_line, _last_word(lines))))
    return Outcome(passed=not exit_code and not (command.filters_output and lines))


def _lines(output: str) -> list[str]:
    if len(output) > 2 * _END_CHARS:
        start, end = output[:_END_CHARS], output[-_END_CHARS:]
        output = start[: start.rfind("\n") + 1] + end.partition("\n")[2]
    lines = []
    for line in visible(output).split("\n"):
        if line.strip() and len(line) <= _LONGEST_LINE:
            label = _LABEL.match(line)
            lines.append(line[label.end() if label else 0 :].rstrip())
    return lines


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

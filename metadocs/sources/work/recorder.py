"""Gathering one exchange's work from its edits and commands, in order."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from metadocs.base.work import FailedCommand, MadeCommit, Work
from metadocs.sources.private import without_private
from metadocs.sources.work.commands import LEFT_OUT, UNKNOWN_FOLDER, Command, understand
from metadocs.sources.work.output import Outcome, Output, judge

BETWEEN_STEPS = " && "
_LONGEST_COMMAND = 100_000
_COMMITTED = re.compile(
    r"^\[(detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.{0,1000})$", re.MULTILINE
)
_MAKES_COMMITS = tuple(
    f"git {verb}" for verb in ("commit", "cherry-pick", "revert", "merge", "rebase")
)
_NOT_COMMITTED = re.compile(
    r"^(?:nothing (?:added )?to commit|no changes added|Aborting)", re.MULTILINE
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_ON_BRANCH = re.compile(
    r"^(?:Switched to (?:a new |and reset )?branch '(\S+)'|On branch (\S+)"
    r"|\[(\S+) [0-9a-f]{7,40}\] .*|HEAD detached .*)$",
    re.MULTILINE,
)


class WorkPlace(NamedTuple):
    folder: str
    # Only where git itself printed it.
    branch: str = ""


class QuietRun(NamedTuple):
    """A command that showed no trouble. All that it can tell is that an earlier failure is over."""

    line: str
    ending: str
    exit_code: int | None

    def passed_steps(self) -> list[str]:
        command = understand(self.line, "")
        passed = _is_judged(command) and judge(command, Output(self.ending), self.exit_code).passed
        return _comparable_steps(command) if passed else []


@dataclass(frozen=True)
class SeenWork(Work):
    """As a reader saw it: not yet redacted, bounded, or limited to the checkout.

    A read may start in the middle of a session, so `now_passing` is left to the index.
    """

    passed_steps: tuple[str, ...] = ()
    # Most are never needed, so their command lines are not taken apart until they are.
    quiet_runs: tuple[QuietRun, ...] = ()
    # By commit, and by failed command.
    places: dict[MadeCommit | str, WorkPlace] = field(default_factory=dict)

    @property
    def may_have_passes(self) -> bool:
        return bool(self.passed_steps or self.quiet_runs)

    @cached_property
    def passing(self) -> tuple[str, ...]:
        """The steps whose last run passed."""
        quiet = (step for run in self.quiet_runs for step in run.passed_steps())
        return tuple(dict.fromkeys([*self.passed_steps, *quiet]))


def may_be_work(line: str) -> bool:
    """Not so a look at a file, for one."""
    if len(line) > _LONGEST_COMMAND:
        return False
    command = understand(without_private(line), "")
    return bool(command.steps or command.runs_git)


class WorkRecorder:
    """A folder or a path may be relative to the exchange's folder."""

    def __init__(self, branch: str = "") -> None:
        self.branch = branch
        self._branch_of_change: str | None = None
        self._files: dict[str, None] = {}
        self._commits: dict[MadeCommit, None] = {}
        self._failures: dict[str, FailedCommand] = {}
        self._passing: dict[str, None] = {}
        self._quiet_runs: dict[QuietRun, None] = {}
        self._places: dict[MadeCommit | str, WorkPlace] = {}

    def edited(self, path: str, folder: str = "") -> None:
        """Only for an edit that was made."""
        if path:
            self._files[os.path.join(folder, path)] = None
            self._branch_of_change = self.branch

    def patched(self, patch: str, folder: str = "") -> None:
        """Only for a patch that was applied."""
        for path in _PATCHED_FILE.findall(patch):
            self.edited(path.strip(), folder)

    def ran(
        self,
        line: str,
        output: str,
        exit_code: int | None,
        folder: str = "",
        commits_only: bool = False,
    ) -> None:
        """Only for a command that ran to its end. `exit_code` is None where it is not recorded."""
        if len(line) > _LONGEST_COMMAND:
            return
        typed, output, read = without_private(line), without_private(output), None
        if not commits_only and self._can_put_off(typed, exit_code):
            read = Output(output)
            if not read.tells_of_trouble:
                self._quiet_runs[QuietRun(typed, "\n".join(read.ending()), exit_code)] = None
                return
        command = understand(typed, folder)
        # Some agents record the branch only once, or never.
        if command.runs_git and command.folder == folder and not command.shows_contents:
            for found in _ON_BRANCH.finditer(output):
                self.branch = found[1] or found[2] or found[3] or ""
        errors, passed = (
            judge(command, read or Output(output), exit_code) if _is_judged(command) else Outcome()
        )
        went_well = not (errors or exit_code) or "error: failed to push" in output
        self._take_commits(command, output, went_well)
        if commits_only:
            return
        # What the command line itself holds was echoed or quoted.
        if errors := tuple(one for one in errors if one not in line):
            self._fail(command, errors)
        elif passed:
            self._pass(command)

    def work(self) -> SeenWork:
        branch = self.branch if self._branch_of_change is None else self._branch_of_change
        return SeenWork(
            "" if branch == "HEAD" else branch,
            tuple(self._files),
            tuple(self._commits),
            tuple(self._failures.values()),
            passed_steps=tuple(self._passing),
            quiet_runs=tuple(self._quiet_runs),
            places=self._places,
        )

    def _can_put_off(self, line: str, exit_code: int | None) -> bool:
        """It made no commit, changed no branch, and ends no failure of this exchange."""
        return not (exit_code or self._failures or "git" in line)

    def _take_commits(self, command: Command, output: str, went_well: bool) -> None:
        if not any(step.startswith(_MAKES_COMMITS) for step in command.steps):
            return
        printed = _COMMITTED.findall(output)
        if command.shows_contents:
            printed = printed[: len(command.commits)]
        if printed and command.amends and self._commits:
            self._commits.popitem()
        folders = dict(command.commits)
        for branch, commit_id, subject in printed:
            folder = folders.get(subject.strip(), command.folder)
            place = WorkPlace(folder, "HEAD" if " " in branch else branch)
            self._add_commit(MadeCommit(commit_id, subject.strip()), place)
        if printed or _NOT_COMMITTED.search(output):
            return
        for subject, folder in command.commits:
            # A quiet commit is often followed by a `git log`, which gives its id.
            listed = re.search(
                rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}$", output
            )
            if subject and (listed or went_well):
                self._add_commit(
                    MadeCommit(listed[1] if listed else "", subject), WorkPlace(folder)
                )

    def _add_commit(self, commit: MadeCommit, place: WorkPlace) -> None:
        if place.folder != UNKNOWN_FOLDER:
            self._commits[commit] = None
            self._places[commit] = place
            self._branch_of_change = self.branch

    def _fail(self, command: Command, errors: tuple[str, ...]) -> None:
        name = BETWEEN_STEPS.join(dict.fromkeys(command.steps))
        # The first error is the symptom. The last one is what is still wrong.
        if earlier := self._failures.get(name):
            first = [line for line in earlier.errors[:3] if " " in line]
            errors = tuple(dict.fromkeys([*first, *errors]))
        self._failures[name] = FailedCommand(name, errors)
        self._places[name] = WorkPlace(command.folder)
        # From here on the order of passes and failures matters.
        for run in self._quiet_runs:
            self._passing |= dict.fromkeys(run.passed_steps())
        self._quiet_runs.clear()
        for step in name.split(BETWEEN_STEPS):
            self._passing.pop(step, None)

    def _pass(self, command: Command) -> None:
        self._passing |= dict.fromkeys(_comparable_steps(command))
        for name, failure in self._failures.items():
            if all(step in self._passing for step in name.split(BETWEEN_STEPS)):
                self._failures[name] = replace(failure, passed=True)


def _is_judged(command: Command) -> bool:
    return bool(command.steps) and not command.shows_contents


def _comparable_steps(command: Command) -> list[str]:
    """Two scripts that are left out look the same, and may not be."""
    steps = BETWEEN_STEPS.join(command.steps).split(BETWEEN_STEPS)
    return [step for step in steps if LEFT_OUT not in step]

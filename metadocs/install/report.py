"""For `doctor`: which agents are wired, and whether the wiring still works."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.install import launcher
from metadocs.install import record as records
from metadocs.install.hosts import TITLES, Target, all_hosts
from metadocs.install.installer import distinct
from metadocs.install.part import Unusable, Wanted
from metadocs.install.their_file import TheirFile


@dataclass
class Wiring:
    agent: str
    # Such as "MCP server" and "hooks". Empty if the agent is here but not wired.
    wired: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def detail(self) -> str:
        return ", ".join(self.wired) or "not wired (`metadocs install` does it)"


def wiring_report(paths: Paths) -> list[Wiring]:
    """One for each agent that is found or was wired. Raises `Failure` if our record is damaged."""
    recorded = records.load(paths).targets
    found = [one for host in all_hosts() if host.is_found for one in (*host.wiring, *host.blocks)]
    fault_in = cache(launcher.fault_in)
    report: dict[str, Wiring] = {}
    for target in distinct([*recorded, *found]):
        wiring = report.setdefault(target.agent, Wiring(target.agent))
        try:
            _look(target, wiring, fault_in)
        except (Unusable, OSError) as cause:
            # A file that never had our part is the agent's own affair.
            if target in recorded:
                wiring.problems.append(_broken(f"Cannot read {target.path}: {cause}."))
    return [
        Wiring(name, list(dict.fromkeys(one.wired)), list(dict.fromkeys(one.problems)))
        for name in TITLES
        # goose can have nothing but the block, which is an option.
        if (one := report.get(name)) and (name != "goose" or one.wired or one.problems)
    ]


def _look(target: Target, wiring: Wiring, fault_in: Callable[[str], str | None]) -> None:
    text = TheirFile.read(target.path).text
    if target.part.unwire(text) != text:
        wiring.wired.append(target.part.gives)
    title, programs = TITLES[target.agent], sorted(target.part.launchers(text))
    for program in programs:
        if fault := fault_in(program):
            wiring.problems.append(_broken(f"{title} cannot start {program}: {fault}."))
    if programs and target.part.wire(text, Wanted(programs[0])) != text:
        message = f"{title} lacks some of what this version installs, in {target.path}."
        wiring.problems.append(Problem("wiring_outdated", message, "Run `metadocs install` again."))


def _broken(message: str) -> Problem:
    return Problem("wiring_broken", message, "Run `metadocs install` again, or with `--remove`.")

"""Taking metadocs out of the scheduler and the agents. No data is deleted."""

from dataclasses import dataclass
from pathlib import Path

from metadocs import config as settings
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.install import operations
from metadocs.install.installer import InstallOutcome
from metadocs.schedule import manager


@dataclass(frozen=True)
class Uninstalled:
    # The scheduler's files or lines that were removed.
    schedule: list[str]
    wiring: InstallOutcome
    # Each place that still has something of the person's, by what it holds.
    remains: dict[str, Path]
    warnings: list[Problem]
    failures: list[Problem]


def uninstall(paths: Paths) -> Uninstalled:
    """A part that fails stops no other, and settings that cannot be read stop none."""
    failures: list[Problem] = []
    schedule, wiring = [], InstallOutcome()
    with collect_failures(failures):
        schedule = manager.disable(paths)
    with collect_failures(failures):
        # A run that a hook asked for may still be waiting for its session to go quiet.
        for request in paths.due_runs_dir.glob("*"):
            request.unlink(missing_ok=True)
    with collect_failures(failures):
        wiring = operations.remove(paths, (), dry=False)
    warnings = list(wiring.warnings)
    places = {}
    with collect_failures(warnings):
        if repo := settings.load(paths.config_file).repo:
            places["repo"] = Path(repo)
    places |= {"settings": paths.config_file, "state": paths.data_dir, "logs": paths.log_dir}
    remains = {name: place for name, place in places.items() if _holds_something(place)}
    return Uninstalled(schedule, wiring, remains, warnings, failures + wiring.failures)


def _holds_something(place: Path) -> bool:
    return place.is_file() or any(one.suffix != ".lock" for one in place.glob("*"))

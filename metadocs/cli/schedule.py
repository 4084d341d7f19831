import click

from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.cli.context import load, scanner
from metadocs.cli.output import complain, say
from metadocs.engines import engine_for
from metadocs.schedule import manager
from metadocs.schedule.job import freeze
from metadocs.store.repo import Repo


@click.command()
def enable() -> None:
    """Run daily, under launchd, systemd or cron.

    The job keeps this shell's PATH and the agents' folders, and no secret. Run this again after
    changing any of them, or `daily_at`.
    """
    paths, config = load()
    Repo(config.require_repo()).require_writable()
    job = freeze(paths, config.daily_at, scanner())
    schedule, written = manager.enable(job)
    say(f"Scheduled with {schedule.scheduler}: daily at {schedule.daily_at}, or later if missed.")
    say(f"Wrote {' and '.join(written)}. The log is {paths.log_file}.")
    warnings: list[Problem] = []
    with collect_failures(warnings):
        engine_for(config).locate()
    key_variable = [] if config.api_key_command else [config.api_key_env]
    if unset := list(filter(None, (*job.left_out, *key_variable))):
        warnings.append(
            Problem(
                "secret_not_frozen",
                f"Scheduled runs will not have {', '.join(unset)}, since no secret is stored.",
                "Give the engine a login of its own, or set `api_key_command`.",
            )
        )
    complain("Warning", warnings)


@click.command()
def disable() -> None:
    """Remove the scheduled run. Nothing else is touched."""
    removed = manager.disable(Paths.locate())
    say(f"Removed {' and '.join(removed)}." if removed else "No run was scheduled.")

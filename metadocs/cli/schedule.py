import click

from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.cli.context import load, scanner
from metadocs.cli.output import complain, say
from metadocs.schedule import manager, protected_folders, providers
from metadocs.schedule.job import freeze
from metadocs.schedule.trial import try_job
from metadocs.store.repo import Repo


@click.command()
def enable() -> None:
    """Run daily, under launchd, systemd or cron.

    The job keeps this shell's PATH, the agents' folders and their provider, and no secret. Run
    this again after changing any of them, or `daily_at`.
    """
    paths, config = load()
    Repo(config.require_repo()).require_writable()
    agents = providers.of_each_agent(config)
    secret_names = [name for one in agents.values() for name in one.secret_variables]
    job = freeze(paths, config.daily_at, scanner(), [*secret_names, config.api_key_env])
    schedule, written = manager.enable(job, {name: one.name for name, one in agents.items()})
    say(f"Scheduled with {schedule.scheduler}: daily at {schedule.daily_at}, or later if missed.")
    say(f"Wrote {' and '.join(written)}. The log is {paths.log_file}.")
    if provider := agents.get(config.engine):
        say(f"Provider: {provider.name}. A run that would use another refuses.")
    warnings = try_job(manager.SCHEDULERS[schedule.scheduler], job)
    if not warnings:
        say("Tried the job as it will be started, with no model call: it works.")
    if schedule.scheduler == "launchd":
        with collect_failures(warnings):
            warnings += protected_folders.warnings(paths, config)
    key_variable = [] if config.api_key_command else [config.api_key_env]
    if unset := list(dict.fromkeys(filter(None, (*job.left_out, *key_variable)))):
        warnings.append(
            Problem(
                "secret_not_frozen",
                f"Scheduled runs will not have {', '.join(unset)}, since no secret is stored.",
                "If the engine needs one, set `api_key_command` to a command that prints it, or "
                "put it in the agent's own settings.",
            )
        )
    complain("Warning", warnings)


@click.command()
def disable() -> None:
    """Remove the scheduled run. Nothing else is touched."""
    removed = manager.disable(Paths.locate())
    say(f"Removed {' and '.join(removed)}." if removed else "No run was scheduled.")

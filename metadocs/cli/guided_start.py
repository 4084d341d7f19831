"""The questions that follow `init` in a terminal. Each is skipped if there is nothing to ask."""

from collections.abc import Sequence
from typing import NoReturn

import click

from metadocs import config as settings
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths, place_of
from metadocs.base.text import counted
from metadocs.cli import first_look, install, schedule
from metadocs.cli.asking import agrees
from metadocs.cli.context import scanner
from metadocs.cli.first_look import cost_in_words, heading, title_of
from metadocs.cli.importing import say_imported
from metadocs.cli.output import complain, say, say_fields
from metadocs.cli.progress import showing_progress
from metadocs.cli.run import summarise
from metadocs.cli.sessions import why_none_is_pending
from metadocs.cli.writing import writing
from metadocs.config import Config
from metadocs.diagnostics.logs import start_log
from metadocs.distill.report import Estimate
from metadocs.entries.entry import Entry
from metadocs.install import operations
from metadocs.job.distilling import Options
from metadocs.job.first_look import backlog_of, notes_to_offer, take_first_look
from metadocs.job.init import SetUp
from metadocs.job.run import run
from metadocs.packs.markdown.agent_memories import import_agent_memory
from metadocs.schedule import manager
from metadocs.store.memory import Memory

_EVERYDAY = (
    ("metadocs search WORDS", "Look something up"),
    ("metadocs ui", "Read and correct the memory in a browser"),
    ("metadocs status", "See how it is going"),
)


def guide(paths: Paths, done: SetUp) -> NoReturn:
    """A step that fails is reported and the next one is offered. The command then exits 1."""
    start_log(paths, scanner())
    start = _GuidedStart(paths, done)
    try:
        for step in start.steps:
            failures: list[Problem] = []
            with collect_failures(failures):
                step()
            start.report(failures)
    except click.Abort:
        say("\nStopped. What was done is kept, and `metadocs init` goes on from here.")
        raise SystemExit(1) from None
    heading("What next")
    say_fields([*start.left.items(), *_EVERYDAY])
    raise SystemExit(1 if start.has_failed else 0)


class _GuidedStart:
    def __init__(self, paths: Paths, done: SetUp) -> None:
        self._paths, self._config, self._done = paths, done.config, done
        self._can_call = not done.engine_problems
        # What was declined or did not work: the command for it, and what that does.
        self.left: dict[str, str] = {}
        self.has_failed = self._has_declined = False
        self.steps = (
            self._show_sessions,
            self._offer_no_model,
            self._offer_notes,
            self._offer_distilling,
            self._offer_schedule,
            self._offer_wiring,
        )

    def report(self, failures: Sequence[Problem], warnings: Sequence[Problem] = ()) -> None:
        complain("Warning", [one for one in warnings if one not in self._done.warnings])
        complain("Error", failures)
        self.has_failed |= bool(failures)

    def _show_sessions(self) -> None:
        look = take_first_look(self._paths, self._config)
        heading("Your sessions")
        if look.projects:
            first_look.show_sessions(look)
            first_look.show_a_search(look.queries)
        else:
            say(f"There are none to distil yet. {why_none_is_pending(self._done.skipped)}")

    def _offer_no_model(self) -> None:
        if self._can_call:
            return
        heading("An engine")
        complain("Warning", self._done.engine_problems)
        if self._done.has_engine:
            return
        say(
            "\nA model writes far better entries. With none, built-in rules pick a few sentences "
            "as drafts. You can switch at any time, and lose nothing."
        )
        if agrees("Go on with no model for now?", default=True):
            settings.save(self._paths.config_file, {"engine": "extractive"})
            self._config, self._can_call = settings.load(self._paths.config_file), True
        else:
            self.left["metadocs init --engine NAME"] = "Choose an engine, and go on from here"

    def _offer_notes(self) -> None:
        if not (found := notes_to_offer(self._paths, self._config)):
            return
        heading("What your agents remember")
        for one in found:
            about = f" on {', '.join(one.projects)}" if one.projects else ""
            notes = counted(one.notes, "note")
            say(f"{title_of(one.agent)} has {notes}{about}, in {place_of(one.path)}", hang=2)
        is_in_team = self._remind_of_teams()
        if not agrees("Copy them into the memory? It needs no model.", default=not is_in_team):
            self.left["metadocs import PATH --name AGENT"] = "Bring in an agent's notes"
            return
        imported, failures = [], list[Problem]()
        with writing() as writer:
            for one in found:
                with collect_failures(failures):
                    imported += import_agent_memory(writer, one)
        say_imported(imported)
        self.report(failures)

    def _offer_distilling(self) -> None:
        config = self._config
        recent, whole = backlog_of(self._paths, config)
        if not whole.calls:
            return
        heading("The first entries")
        is_split = 0 < recent.calls < whole.calls
        costs = [("The latest two weeks", recent)] * is_split + [("The whole backlog", whole)]
        say_fields((name, cost_in_words(cost, config)) for name, cost in costs)
        if not self._can_call:
            say("\nThey wait until there is an engine.")
            return
        self.left["metadocs run"] = "Distil what is pending"
        self._say_what_is_sent(costs[0][1])
        self._remind_of_teams()
        what = "the latest two weeks" if is_split else "them"
        if agrees(f"Distil {what} now?", default=True):
            self._distil(Options(recent_only=is_split, may_tidy=False))
        else:
            self._has_declined = True

    def _remind_of_teams(self) -> bool:
        teams = ", ".join(f"`{team.name}`" for team in Memory(self._paths, self._config).teams)
        if teams:
            say(f"Entries on a project that you share go to its team: {teams}.")
        return bool(teams)

    def _say_what_is_sent(self, cost: Estimate) -> None:
        config = self._config
        if not config.engine_kind.uses_model:
            say("\nNo model is called, and nothing is spent.")
            return
        say(
            f"\nThe dialogue goes to {first_look.destination(config)}, with secrets redacted. To "
            "keep a project out, say no and run `metadocs config exclude.projects NAME`."
        )
        if cost.calls > config.max_calls:
            say(f"One run makes at most {counted(config.max_calls, 'call')}. Later runs go on.")
        say("A call can take a minute. Ctrl-C stops the run, and keeps what is done.")

    def _distil(self, options: Options) -> None:
        before = self._entries()
        try:
            with showing_progress() as progress:
                report = run(self._paths, self._config, options, progress)
        except KeyboardInterrupt:
            say("\nStopped. The rest stays pending.")
        else:
            say("Another run is at work on it." if report.stepped_aside else summarise(report))
            self.report(report.failures, report.warnings)
            if not report.pending_sessions:
                del self.left["metadocs run"]
        if new := [entry for key, entry in self._entries().items() if key not in before]:
            first_look.show_entries(new)

    def _entries(self) -> dict[str, Entry]:
        return {entry.id: entry for _, entry in Memory(self._paths, self._config).all_entries()}

    def _offer_schedule(self) -> None:
        config = self._config
        if not self._can_call or manager.installed(self._paths):
            return
        heading("Every day")
        if not manager.available():
            say("There is no launchd, systemd or cron here, so nothing can be scheduled.")
            self.left["metadocs run --unattended"] = "For a scheduler of your own"
            return
        self.left["metadocs enable"] = f"Distil new sessions daily at {config.daily_at}"
        say(
            f"A job at {config.daily_at} distils new sessions and fills in the past. Its first "
            f"run is within the hour.{_limits_in_words(config)}"
        )
        # Whoever kept their dialogue back a moment ago must not send it by pressing Enter.
        if agrees("Schedule it?", default=not self._has_declined):
            click.get_current_context().invoke(schedule.enable)
            del self.left["metadocs enable"]

    def _offer_wiring(self) -> None:
        self.left["metadocs install"] = "Connect your agents"
        planned = operations.install(self._paths, (), None, dry=True)
        changes = [one for one in planned.changes if one.action in ("created", "changed")]
        if not changes:
            self.report(planned.failures)
            if planned.changes and not planned.failures:
                del self.left["metadocs install"]
            return
        heading("Your agents")
        say(
            "A connected agent starts with a brief, is warned of errors that were solved before, "
            "and can search. These files get a few lines each, after a backup:\n"
        )
        say_fields(
            (title_of(one.target.agent), f"{place_of(one.target.path)} ({one.target.part.gives})")
            for one in changes
        )
        say()
        if agrees("Connect them?", default=True):
            outcome = operations.install(self._paths, (), None, dry=False)
            self.report(outcome.failures, outcome.warnings)
            if not outcome.failures:
                say("Connected. `metadocs install --remove` undoes it.")
                del self.left["metadocs install"]
            for step in install.next_steps(outcome):
                say(step)


def _limits_in_words(config: Config) -> str:
    if not config.engine_kind.uses_model:
        return ""
    limits = f" It makes at most {counted(config.max_calls, 'call')} a day"
    if config.engine == "claude":
        limits += f", and waits once {config.quota_share}% of your Claude allowance is used"
    return f"{limits}."

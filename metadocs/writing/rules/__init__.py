"""`exclude` and `secrets` rules follow the person to their other machines, through the home repo.

Nothing in the repo can take a rule out of a machine's own settings.
"""

from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from metadocs import config as settings
from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.config import Config, followed
from metadocs.config.file import own_rules
from metadocs.config.followed import RULE_KINDS, Received
from metadocs.entries.project import Project
from metadocs.index import queries
from metadocs.scanner import Scanner
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.writing.rules.record import (
    RuleRecord,
    as_stored,
    path_of,
    plain_id,
    private_id,
    stored_in,
)
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer


def send(writer: Writer) -> list[Problem]:
    """Commit what has changed in this machine's settings. Returns what cannot follow."""
    file, home = writer.paths.config_file, writer.memory.home
    state, stored = followed.read(file), stored_in(home)
    own = _own(writer.paths, writer.scanner, stored)
    changes = {
        key: RuleRecord(stored[key].kind, "lifted")
        for key in state.sent
        if key not in own and key in stored and stored[key].state != "lifted"
    }
    for key, rule in own.items():
        there = stored.get(key)
        is_back = (
            there and there.state == "lifted" and (key not in state.sent or key in state.typed)
        )
        knows_more = there and there.state == "on" and rule.project_id and not there.project_id
        if not there or is_back or knows_more:
            changes[key] = rule

    def change(transaction: Transaction) -> None:
        for key, rule in changes.items():
            transaction.record(path_of(key), rule)
        transaction.note("rules", None)

    if changes:
        writer.edit(home, change)
    followed.write(file, replace(followed.read(file), sent=sorted(own), typed=[]))
    private = dict.fromkeys(one.setting for one in changes.values() if one.state == "private")
    return list(map(_stays_here, private)) if private and _has_remote(writer.config) else []


def receive(paths: Paths, config: Config) -> tuple[Config, list[Problem]]:
    """The settings with the repo's rules in force, and what the person should know of them."""
    state, stored = followed.read(paths.config_file), stored_in(Repo(config.require_repo()))
    # One that was sent from here is either in the settings, or on its way out.
    received = [
        Received(key, rule.setting, value)
        for key, rule in stored.items()
        if rule.state == "on" and key not in state.sent
        for value in filter(None, (rule.text, rule.project_id))
    ]
    if received == state.received:
        return config, _unfollowed(paths, config, stored)
    followed.write(paths.config_file, replace(state, received=received))
    before, config = config, settings.load(paths.config_file)
    changed = [key for key in RULE_KINDS if set(before.value_of(key)) != set(config.value_of(key))]
    return config, [*map(_changed, changed), *_unfollowed(paths, config, stored)]


def standing_problems(paths: Paths, config: Config, home: Repo) -> list[Problem]:
    return _unfollowed(paths, config, stored_in(home))


def note_typed(config_file: Path, setting: str, values: list[str], is_whole: bool) -> list[str]:
    """After `metadocs config`. Returns the other machines' values that a whole list has lifted."""
    state = followed.read(config_file)
    scanner = Scanner.configured(settings.load(config_file))
    typed = {as_stored(setting, value, scanner)[0] for value in values}
    dropped = [one for one in state.received if is_whole and one.setting == setting]
    # As if it had been ours, so that the next run lifts it.
    sent = sorted({*state.sent, *(one.id for one in dropped)})
    received = [one for one in state.received if one not in dropped]
    followed.write(
        config_file,
        replace(state, sent=sent, received=received, typed=sorted({*state.typed, *typed})),
    )
    return [one.value for one in dropped if one.id not in typed]


def cannot_follow(config: Config, setting: str, values: list[str]) -> list[Problem]:
    scanner = Scanner.configured(config)
    states = {as_stored(setting, value, scanner)[1].state for value in values}
    return [_stays_here(setting)] if "private" in states and _has_remote(config) else []


def _has_remote(config: Config) -> bool:
    from metadocs.base.git.remote import Remote

    return bool(config.repo and Remote.of(GitRepo(Path(config.repo))))


def _stays_here(setting: str) -> Problem:
    return Problem(
        "rule_private",
        f"A value of `{setting}` may itself hold a secret, so it stays out of the memory repo, "
        "and does not follow you to another machine.",
        "Set it on each machine. Until then, that machine's runs warn that it is missing.",
    )


def _own(paths: Paths, scanner: Scanner, stored: dict[str, RuleRecord]) -> dict[str, RuleRecord]:
    found = {}
    for setting, values in own_rules(paths.config_file).items():
        for value in values:
            key, rule = as_stored(setting, value, scanner)
            there = stored.get(plain_id(setting, value))
            if rule.state == "private" and there and there.state == "on":
                # A later pattern matches it. Git has it already, and to lift it would leak more.
                key, rule = plain_id(setting, value), there
            elif rule.kind == "project" and rule.state == "on":
                projects = (Project(*one) for one in queries.labels(paths.index_file).items())
                ids = (one.id for one in projects if one.is_named(value))
                rule = replace(rule, project_id=next(filterfalse(scanner.find, ids), ""))
            found[key] = rule
    return found


def _unfollowed(paths: Paths, config: Config, stored: dict[str, RuleRecord]) -> list[Problem]:
    """Rules that only some of the person's machines have."""
    if all(rule.state == "on" for rule in stored.values()):
        return []
    state = followed.read(paths.config_file)
    own = _own(paths, Scanner.configured(config), stored)
    settled = (own.keys() & state.sent) - set(state.typed)
    here = {private_id(key, value) for key in RULE_KINDS for value in config.value_of(key)}
    problems = []
    for setting in RULE_KINDS:
        states = {key: rule.state for key, rule in stored.items() if rule.setting == setting}
        private = {key for key in states if states[key] == "private"}
        if missing := sorted(private - here - set(state.sent)):
            problems.append(_missing(setting, missing, config))
        if any(states.get(key) == "lifted" for key in settled):
            problems.append(_lifted(setting))
    return problems


def _changed(setting: str) -> Problem:
    return Problem(
        "rules_changed",
        f"`{setting}` has changed, as it did on another machine of yours.",
        f"`metadocs config {setting}` shows what is in force.",
    )


def _missing(setting: str, ids: list[str], config: Config) -> Problem:
    return Problem(
        "rule_missing",
        f"NOT in force here: {counted(len(ids), 'value')} of `{setting}` on another machine of "
        "yours. A rule that may hold a secret cannot follow you.",
        f"Set the same here with `metadocs config {setting} VALUE`. If that machine is gone, "
        f"`git rm` and commit {' '.join(map(path_of, ids))} in {config.repo}.",
    )


def _lifted(setting: str) -> Problem:
    return Problem(
        "rule_lifted",
        f"A value of `{setting}` was lifted on another machine of yours, and holds only here.",
        f"Take it out here too, or send it again with `metadocs config {setting} VALUE`.",
    )

import json
from typing import cast

import click

from metadocs import config as settings
from metadocs.base.errors import Problem, collect_failures
from metadocs.base.paths import Paths
from metadocs.base.text import visible
from metadocs.cli.context import json_option, load
from metadocs.cli.output import complain, redact_values, remark, say_json, say_line, say_table
from metadocs.config import SETTINGS
from metadocs.config.file import stored_values, suggest_key
from metadocs.config.followed import RULE_KINDS
from metadocs.config.settings import as_list


# A value such as a regular expression may start with a dash.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("key", required=False)
@click.argument("value", required=False)
@json_option
def config(key: str | None, value: str | None, as_json: bool) -> None:
    """Show the settings, or show or change one.

    A list is given in TOML. A single value for a `secrets.` or `exclude.` key is added.
    Those keys follow you to your other machines, through your own memory repo.

    \b
    metadocs config max_calls 10
    metadocs config projects '["shop", "billing"]'
    metadocs config secrets.patterns 'CUST-[0-9]{8}'
    """
    if key is not None and key not in SETTINGS:
        raise click.UsageError(f"`{key}` is not a setting.{suggest_key(key)}")
    if key is not None and value is not None:
        _change(key, value, as_json)
        return
    paths, current = load()
    values = {name: current.value_of(name) for name in SETTINGS}
    if as_json:
        say_json(values[key] if key else values)
    elif key:
        say_line(_written(values[key]))
    else:
        remark(f"Settings in {paths.config_file}")
        rows = [(name, _written(values[name]), one.meaning) for name, one in SETTINGS.items()]
        say_table(["KEY", "VALUE", "MEANING"], rows)


def _change(key: str, typed: str, as_json: bool) -> None:
    # The other settings are not checked, so that a bad one can be mended this way.
    paths = Paths.locate()
    try:
        value = settings.parse_setting(key, typed, stored_values(paths.config_file).get(key))
    except ValueError as expected:
        raise click.UsageError(f"`{key}` must be {expected}.") from None
    settings.save(paths.config_file, {key: value})
    if as_json:
        say_json(value)
    else:
        click.echo(f"{key} = {_written(value)}")
    if key == "push" and value:
        remark("Each run now sends the whole repo to its remote, including USER.md.")
    if key == "daily_at" and paths.schedule_file.exists():
        remark("Run `metadocs enable` to move the scheduled run.")
    if key == "secrets.patterns":
        remark("The next run redacts the index again. Git history keeps what is already committed.")
    if key in ("projects", "exclude.projects"):
        from metadocs.store.project_names import unmatched_in_setting

        complain("Warning", unmatched_in_setting(paths, key, typed))
    if key in RULE_KINDS:
        if not typed.strip():
            remark(f"An empty value adds nothing. `metadocs config {key} '[]'` empties the list.")
        warnings: list[Problem] = []
        with collect_failures(warnings):
            warnings += _follow(paths, key, typed)
        complain("Warning", warnings)


def _follow(paths: Paths, key: str, typed: str) -> list[Problem]:
    """Returns the warning for values that cannot reach the person's other machines."""
    from metadocs.writing import rules

    values = list(cast(tuple[str, ...], settings.parse_setting(key, typed)))
    if lifted := rules.note_typed(paths.config_file, key, values, as_list(typed) is not None):
        remark(f"This also lifts what came from another machine: {_written(lifted)}.")
    return rules.cannot_follow(settings.load(paths.config_file), key, values)


def _written(value: object) -> str:
    """Redacted apart from its key: after `secrets.allow =`, a hash would pass for a secret."""
    value = redact_values(value)
    return visible(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

"""Prints what each command accepts, as JSON. A script, so that a release's Python can run it."""

import json
import runpy
import sys

import click

_MANY = 3


def accepted(command, context):
    """Only what is allowed is named, so to demand less is to add to it."""
    parameters = command.get_params(context)
    options = [one for one in parameters if isinstance(one, click.Option)]
    arguments = [one for one in parameters if isinstance(one, click.Argument)]
    fewest = sum(one.required for one in arguments)
    most = sum(_MANY if one.nargs < 0 else one.nargs for one in arguments)
    forms = [f"arguments: {count}" for count in range(fewest, most + 1)]
    forms += [] if any(one.required for one in options) else ["no option"]
    for one in options:
        values = [""] if one.is_flag else getattr(one.type, "choices", ["VALUE"])
        for name in (*one.opts, *one.secondary_opts):
            forms += [f"{name} {value}".strip() for value in values]
            forms += [f"{name} again"] if one.multiple else []
    return dict.fromkeys(forms, True)


def describe(group, *_, **__):
    top = group.make_context("metadocs", [], resilient_parsing=True)
    found = {"metadocs": accepted(group, top)}
    for name in group.list_commands(top):
        command = group.get_command(top, name)
        found[name] = accepted(command, click.Context(command, parent=top))
    print(json.dumps(found))
    sys.exit()


# The program hands over its own commands, so that none of its Python names is needed.
click.Command.main = describe
sys.argv = ["metadocs", "--help"]
runpy.run_module("metadocs", run_name="__main__")

"""Asking yes or no."""

import sys

import click


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def agrees(question: str, default: bool = False, err: bool = False) -> bool:
    """For when there is a terminal."""
    return click.confirm(click.style(question, bold=True), default, err=err)


def stop_unless_agreed(question: str, yes: bool = False, refusal: str = "") -> None:
    """With no terminal to ask in, it goes on, unless there is a `refusal` to say instead."""
    if yes:
        return
    if refusal and not has_terminal():
        raise click.UsageError(f"{refusal} With no terminal it needs --yes.")
    if has_terminal() and not agrees(question):
        raise click.Abort

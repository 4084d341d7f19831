"""Printing, with secrets redacted. Results go to standard output, the rest to standard error."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import NoReturn

import click

from metadocs.base.errors import Problem
from metadocs.base.text import one_line, visible
from metadocs.cli.context import scanner
from metadocs.cli.wrapping import wrap
from metadocs.entries.redaction import redacted

_PROBLEMS_SHOWN = 20
# Columns of sentences. They give way first, so that a date or a name is not broken.
_PROSE = ("TITLE", "WHAT", "WHY", "MEANING", "VALUE", "SKIPPED", "STALE BECAUSE")
_LEAST_PROSE = 14
_ID = re.compile(r"[0-7][0-9A-Z]{25}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def redact(text: str) -> str:
    return redacted(text, scanner())


def say(text: str = "", hang: int = 0) -> None:
    say_unscanned(redact(text), hang)


def say_lines(lines: Iterable[str], hang: int = 0) -> None:
    """As `say` for each, but in one write."""
    say_unscanned("\n".join(map(redact, lines)), hang)


def say_unscanned(text: str, hang: int = 0) -> None:
    """For what is redacted already, and for the page's address, whose token is the point."""
    click.echo(_fitted(text, hang=hang))


def say_line(text: str, bold: bool | None = None, color: str | None = None) -> None:
    """For a heading, and for what may be copied and must not gain a line end."""
    click.secho(visible(redact(text)), bold=bold, fg=color)


def remark(text: str) -> None:
    click.echo(_fitted(redact(text), err=True), err=True)


def say_json(value: object, is_redacted: bool = False) -> None:
    click.echo(json.dumps(value if is_redacted else redact_values(value), indent=2))


def redact_values(value: object) -> object:
    """Each text by itself, since a key such as `token` would be taken for a secret's label."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        clean = {redact_values(key): redact_values(one) for key, one in value.items()}
        # The person's own patterns may match any long word, and a script still needs its ids.
        return clean | {"id": value["id"]} if _ID.fullmatch(str(value.get("id"))) else clean
    if isinstance(value, list | tuple):
        return [redact_values(one) for one in value]
    return value


def iso_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def problems_json(problems: Iterable[Problem]) -> list[dict[str, str]]:
    from metadocs.diagnostics.failures import redacted_problem

    return [asdict(redacted_problem(problem, scanner())) for problem in problems]


def complain(level: str, problems: Sequence[Problem], err: bool = True) -> None:
    if not problems:
        # So that a search does not load the scanner.
        return
    label = click.style(f"{level}:", fg="yellow" if level == "Warning" else "red", bold=True)
    for problem in problems_json(problems[:_PROBLEMS_SHOWN]):
        message = _fitted(f"{level}: {problem['message']}", err, hang=2)
        remedy = _fitted(f"  {problem['remedy']}", err)
        click.echo(f"{label}{message.removeprefix(f'{level}:')}\n{remedy}", err=err)
    if more := len(problems[_PROBLEMS_SHOWN:]):
        click.echo(f"{label} and {more:,} more. `metadocs status --json` lists them all.", err=err)


def finish(failures: Sequence[Problem], warnings: Sequence[Problem] = ()) -> NoReturn:
    complain("Warning", warnings)
    complain("Error", failures)
    sys.exit(1 if failures else 0)


def say_fields(fields: Iterable[tuple[str, str]]) -> None:
    listed = list(fields)
    width = max(len(name) for name, _ in listed)
    for name, value in listed:
        line = _fitted(f"{name:{width}}  {redact(value)}", hang=width + 2)
        click.echo(click.style(line[:width], bold=True) + line[width:])


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[one_line(visible(redact(str(cell)))) for cell in row] for row in rows]
    if sys.stdout.isatty():
        _draw_table(headers, cells)
        return
    widths = [max(map(len, column)) for column in zip(headers, *cells, strict=True)]
    for row in (headers, *cells):
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _fitted(text: str, err: bool = False, hang: int = 0) -> str:
    """Only a terminal gets wrapped lines, so that a program can search them."""
    stream = sys.stderr if err else sys.stdout
    if not (stream and stream.isatty()):
        return visible(text)
    return wrap(visible(text), shutil.get_terminal_size().columns, hang)


def _draw_table(headers: Sequence[str], cells: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    columns = [one for one in zip(headers, *cells, strict=True) if any(one[1:])]
    needed = sum(2 + (_LEAST_PROSE if one[0] in _PROSE else max(map(len, one))) for one in columns)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header, *_ in columns:
        is_whole = header == "ID" or (header not in _PROSE and needed <= console.width)
        table.add_column(header, overflow="fold", no_wrap=is_whole)
    for row in zip(*(column[1:] for column in columns), strict=True):
        # As Text, so that brackets in a title are not read as markup.
        table.add_row(*map(Text, row))
    console.print(table)

"""What commands have in common: the home, the settings, and options."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

import click

from metadocs import config as settings
from metadocs.base.paths import Paths
from metadocs.config import Config

if TYPE_CHECKING:
    from metadocs.scanner import Scanner

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


class TakesProjectNames(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `--projects` take several words, which click has no form for."""
        joined: list[str] = []
        for word in args:
            listing = joined[-2:-1] == ["--projects"] or "".join(joined[-1:]).startswith(
                "--projects="
            )
            is_path = "/" in word or word.startswith(("~", ".")) or ":" in word
            if listing and not word.startswith("-") and not is_path:
                joined[-1] += f" {word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


def project_names(given: Iterable[str]) -> list[str]:
    return " ".join(given).replace(",", " ").split()


def load() -> tuple[Paths, Config]:
    paths = Paths.locate()
    return paths, settings.load(paths.config_file)


@cache
def scanner() -> "Scanner":
    # It takes longer to load than a search takes.
    from metadocs.diagnostics.failures import current_scanner

    return current_scanner()


def setting_option(
    flag: str, key: str, metavar: str, help: str
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option that is checked like the setting `key`."""

    def check(ctx: click.Context, parameter: click.Parameter, typed: str | None) -> object:
        try:
            return None if typed is None else settings.parse_setting(key, typed)
        except ValueError as expected:
            raise click.BadParameter(f"it must be {expected}.") from None

    return click.option(flag, metavar=metavar, callback=check, help=help)

import click

from metadocs.cli.context import load, scanner
from metadocs.cli.output import remark, say_unscanned


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=0, metavar="N", help="By default, a free one."
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui(port: int, no_open: bool) -> None:
    """Review the memory in a page served from this machine.

    The address that it prints lets its holder in, until the command ends.

    \b
    metadocs ui --no-open --port 8642
    """
    from metadocs.diagnostics.logs import start_log
    from metadocs.store.memory import Memory
    from metadocs.web.server import serve

    paths, config = load()
    # With no repo to show, say so here rather than in a browser.
    Memory(paths, config)
    start_log(paths, scanner())

    def announce(address: str) -> None:
        say_unscanned(address)
        remark("Only this machine can reach the page. Ctrl-C stops it.")

    serve(paths, port, announce, open_browser=not no_open)

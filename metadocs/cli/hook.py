import click

from metadocs import hooks
from metadocs.hooks.hosts import AGENTS


@click.command()
@click.argument("event")
@click.option(
    "--agent", type=click.Choice(AGENTS), default="claude", help="Who calls. Default: claude."
)
def hook(event: str, agent: str) -> None:
    """Answer an agent's hook. `install` sets these up.

    EVENT is session-start, prompt, before-tool, after-tool, subagent-start, compact, stop or
    session-end, or the agent's own name for one of them. The agent's JSON comes on standard input.
    It always exits 0.

    \b
    echo '{"cwd": "."}' | metadocs hook session-start
    """
    hooks.main([event, "--agent", agent])

import click

from metadocs.cli.asking import stop_unless_agreed
from metadocs.cli.context import load, yes_option
from metadocs.cli.output import complain, say, say_line
from metadocs.promote import promotion
from metadocs.recall.checkouts import current_folder


@click.command()
@click.argument("entry_id", metavar="ID")
@yes_option
def promote(entry_id: str, yes: bool) -> None:
    """Write an action or a rule into this checkout, for any agent.

    An action becomes an Agent Skill, and a rule goes into AGENTS.md or CLAUDE.md. It shows the
    text and asks, and commits nothing. Repeat it to bring the text up to date.

    \b
    metadocs promote 7K2M9QXA
    """
    paths, config = load()
    planned = promotion.plan(paths, config, entry_id, current_folder())
    names = [change.target.name for change in planned.changes if change.is_needed]
    if not names:
        complain("Warning", planned.warnings)
        say(f"Up to date in {' and '.join(change.target.name for change in planned.changes)}.")
        return
    files = " and ".join(names)
    say_line(f"For {files}:\n", bold=True)
    say_line(planned.text.rstrip() + "\n")
    complain("Warning", planned.warnings)
    stop_unless_agreed("Write it?", yes, "Nothing was written.")
    promotion.apply(paths, config, planned)
    say(f"Wrote {files}. Nothing is committed.")

import click


@click.command()
@click.option("--read-only", is_flag=True, help="Leave out `remember` and `forget`.")
def serve(read_only: bool) -> None:
    """Be an MCP server on standard input and output. `install` sets this up.

    \b
    claude mcp add --scope user metadocs -- metadocs serve
    """
    # The SDK takes over a second to import, and `metadocs --help` loads this module.
    from metadocs.mcp.server import MemoryServer

    MemoryServer(read_only).run()

"""The entry point. A hook, which an agent waits for, skips loading click."""

import gc
import io
import os
import signal
import sys


def main() -> None:
    command, *arguments = sys.argv[1:] or [""]
    os.umask(0o077)
    # Loading modules makes no garbage, yet looking for it would take a tenth of the time.
    gc.set_threshold(100_000)
    needs_click = "_METADOCS_COMPLETE" in os.environ or {"-h", "--help"} & set(arguments)
    if command == "hook" and arguments and not needs_click:
        from metadocs import hooks

        # All is written and closed, so taking the interpreter apart would only cost time.
        os._exit(hooks.main(arguments))
    from metadocs.cli import cli

    # Python has none if the caller closed it.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Stop as for Ctrl-C, which ends the engine's processes and undoes a half-made commit.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        cli(prog_name="metadocs")
    finally:
        # All is closed by now, and a last search for garbage would add a tenth to a short run.
        gc.freeze()


if __name__ == "__main__":
    main()

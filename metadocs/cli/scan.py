import sys
from collections import Counter

import click

from metadocs.base.text import counted
from metadocs.cli.context import load
from metadocs.cli.output import remark
from metadocs.cli.standard_input import read_input
from metadocs.scanner import Scanner

FOUND_SECRETS = 3
MAX_INPUT_BYTES = 16 * 2**20


@click.command()
def scan() -> None:
    """Copy standard input to standard output, with secrets redacted.

    Exits 3 if it found any.

    \b
    metadocs scan < notes.txt > clean.txt
    """
    scanner = Scanner.configured(load()[1])
    # Bytes, so that line ends and invalid Unicode come through unchanged.
    raw = read_input(MAX_INPUT_BYTES, "Scan it in parts, such as those of `split -l`.")
    encoding, errors = _encoding_of(raw)
    text, kinds = scanner.clean(raw.decode(encoding, errors))
    sys.stdout.buffer.write(text.encode(encoding, errors))
    sys.stdout.buffer.flush()
    if kinds:
        listed = ", ".join(f"{count:,} {kind}" for kind, count in Counter(kinds).most_common())
        remark(f"Redacted {counted(len(kinds), 'secret')}: {listed}.")
        sys.exit(FOUND_SECRETS)


def _encoding_of(raw: bytes) -> tuple[str, str]:
    """UTF-16 read as UTF-8 would hide every secret in it."""
    wide = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(raw[:2])
    if wide and b"\0" in raw and len(raw) % 2 == 0:
        return wide, "surrogatepass"
    return "utf-8", "surrogateescape"

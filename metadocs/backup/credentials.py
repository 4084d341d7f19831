"""Taking secrets out of the copy. The originals are not touched.

The databases and commits that metadocs makes have been through the scanner. What other people and
programs wrote has not: settings, edits that are not committed, and the inbox.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from metadocs import config
from metadocs.backup.settings import reaching_out
from metadocs.config.file import stored_values
from metadocs.scanner import Scanner
from metadocs.store.git_repo import GitRepo

# Edits by hand that a sync put aside.
_RESCUED = ".git/metadocs/rescued/"


def clear_settings(file: Path, scanner: Scanner) -> list[str]:
    """Returns the keys that were emptied. A rule stays: without it, what it names would leak."""
    stored = stored_values(file)
    keys = [key for key in reaching_out(stored) if scanner.find(str(stored[key]))]
    if keys:
        config.save(file, dict.fromkeys(keys, ""))
    lines = file.read_bytes().decode().splitlines(keepends=True)
    clean = (scanner.redact(line) if line.lstrip().startswith("#") else line for line in lines)
    file.write_bytes("".join(clean).encode())
    return keys


def redact_uncommitted(
    original: Path, copy: Path, files: Iterable[str], scanner: Scanner
) -> Iterator[str]:
    """Yields those of the repo's `files` that had a secret. Ones that git ignores count."""
    committed = GitRepo(copy).blobs().keys() - GitRepo(original).changed_paths()
    loose = {one for one in files if not one.startswith(".git/") or one.startswith(_RESCUED)}
    for path in sorted(loose - committed):
        # A false alarm would ruin a file that is not text.
        if "\0" in (text := _text_of(copy / path)):
            continue
        clean, secrets = scanner.clean(text)
        if secrets:
            (copy / path).write_bytes(clean.encode(errors="surrogateescape"))
            yield path


def has_secret(file: Path, scanner: Scanner) -> bool:
    return bool(scanner.find(_text_of(file)))


def _text_of(file: Path) -> str:
    return file.read_bytes().decode(errors="surrogateescape")

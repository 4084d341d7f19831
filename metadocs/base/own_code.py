"""Which code is running, so that no verdict outlasts the rules that gave it."""

import hashlib
import os

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def _hash_of_checks() -> str:
    files = []
    for folder in (f"{_PACKAGE}/base", f"{_PACKAGE}/entries", f"{_PACKAGE}/scanner"):
        files += [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.endswith(".py")]
    whole = hashlib.sha256()
    for file in files:
        with open(file, "rb", buffering=0) as source:
            whole.update(source.read())
    return whole.hexdigest()[:32]


# Of the code that reads an entry, and finds secrets and planted instructions in it. To import that
# code costs more than a search. Read once, since an upgrade does not change a running process.
CHECKS = _hash_of_checks()

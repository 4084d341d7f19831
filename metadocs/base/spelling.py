"""Which of some names a mistyped one was meant to be."""

from collections.abc import Iterable

_LONGEST = 200


def closest(typed: str, names: Iterable[str]) -> str | None:
    # Hooks load what imports this, and never mistype.
    import difflib

    listed, word = sorted(names), typed.lower()[:_LONGEST]
    begun = [name for name in listed if word and name.startswith(word)]
    # difflib rates two swapped letters below a missing one.
    swapped = [name for name in listed if sorted(name) == sorted(word)]
    near = difflib.get_close_matches(word, begun or swapped or listed, n=1)
    return next(iter(near or begun), None)

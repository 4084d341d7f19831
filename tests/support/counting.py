"""Counting the work that a command does, where a benchmark would time it."""

from contextlib import contextmanager
from unittest import mock


@contextmanager
def counting(owner, name):
    """The arguments of each call of a function or method, which still does its job."""
    real, calls = getattr(owner, name), []

    def counted(*arguments, **options):
        calls.append(arguments)
        return real(*arguments, **options)

    with mock.patch.object(owner, name, counted):
        yield calls

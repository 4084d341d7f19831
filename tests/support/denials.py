"""Stand-ins for a folder that macOS denies to a launch agent, and for one that git distrusts."""

import builtins
import errno
import io
import os
import shlex
from contextlib import contextmanager

import pytest

from tests.support.needs import system_program

_GIT = system_program("git")


@contextmanager
def denied(world, folder, even_stat=True):
    """To commands in this process, and to git. Reports differ on whether `stat` is denied too."""

    def guarded(call, also_itself):
        def guard(path=".", *arguments, **options):
            name = "" if isinstance(path, int) else os.fsdecode(path)
            if name.startswith(f"{folder}/") or (also_itself and name == str(folder)):
                raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), name)
            return call(path, *arguments, **options)

        return guard

    refusal = "echo 'fatal: Unable to read current working directory: Operation not permitted' >&2"
    with pytest.MonkeyPatch.context() as patch, _git_in(world, folder, f"{refusal}; exit 128"):
        for owner, name in [(os, "scandir"), (os, "listdir"), (io, "open"), (builtins, "open")]:
            patch.setattr(owner, name, guarded(getattr(owner, name), True))
        for name in ("stat", "lstat") if even_stat else ():
            patch.setattr(os, name, guarded(getattr(os, name), False))
        yield


def distrusted(world, folder):
    """The real git takes it for someone else's."""
    return _git_in(world, folder, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")


@contextmanager
def _git_in(world, folder, script):
    inside = f"{shlex.quote(str(folder))}/*"
    git = world.program("git", f'case "$2/" in {inside}) {script};; esac\nexec {_GIT} "$@"')
    try:
        yield
    finally:
        git.unlink()
        git.symlink_to(_GIT)

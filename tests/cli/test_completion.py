import shlex
import subprocess
import sys

import pytest

from tests.support.needs import system_program

ASK_BASH = """
eval "$(_METADOCS_COMPLETE=bash_source metadocs)"
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_metadocs_completion metadocs
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(sys.platform == "darwin", reason="its bash is too old for click")
def test_bash_completes_commands_options_and_values(world):
    world.program("metadocs", f'exec {shlex.quote(sys.executable)} -m metadocs "$@"')
    for name in ("env", "bash"):
        (world.bin / name).symlink_to(system_program(name))
    key = world.json("remember", "Deploys need the VPN", "--project", "shop")["id"]

    def offered(*words):
        argv = ["bash", "--norc", "-c", ASK_BASH, "bash", "metadocs", *words]
        return subprocess.check_output(argv, env=world.env, text=True).split()

    assert offered("se") == ["sessions", "search", "serve"]
    assert offered("search", "--pro") == ["--project"]
    assert offered("list", "--project", "") == ["shop"]
    assert offered("forget", "") == [key[-8:]]
    assert offered("config", "daily") == ["daily_at"]
    world.repo.rename(world.home / "gone")
    assert offered("show", "") == []

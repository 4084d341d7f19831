"""A project with something to say at each moment, and a session that calls hooks in process."""

import json
import math

from metadocs import hooks
from metadocs.base.loose_json import text_at
from metadocs.hooks import hosts
from tests.support.recalling import put, register

ERROR = "OperationalError: could not obtain lock on row in relation invoices"
FIX = "Take the locks in the order of the primary key"
FILE = "export/rows.py"
TRAP = "counts the header as a row"
RULE = "Name each migration after its ticket"
PIPED = "sh check.sh 2>&1 | tail -5"
PATCH = f"*** Begin Patch\n*** Update File: {FILE}\n@@\n-rows = 1\n+rows = 2\n*** End Patch\n"


def shop(world):
    folder = world.checkout(remote="https://example.com/team/shop.git")
    register(world.repo, "shop", "remote:example.com/team/shop")
    (folder / "check.sh").write_text(f"echo 'psycopg.{ERROR}' >&2\nexit 1\n")
    add_file(world, FILE)
    add_bug(world, "Billing hung", ERROR, FIX)
    add_trap(world, "Totals are off by one", FILE, TRAP)
    put(world.repo, "shop", "Migrations", f"{RULE}.", type="rule")
    world.cli("brief", cwd=folder)
    return folder


def add_file(world, path):
    folder = world.checkout()
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_text("rows = 1\n")
    world.git("add", ".", at=folder)
    world.git("commit", "-qm", f"Add {path}", at=folder)


def add_bug(world, title, error, fix, **meta):
    fields = {"symptom": f"`{error}`", "cause": "Two workers.", "fix": f"{fix}.", "proof": "Ran."}
    return put(world.repo, "shop", title, kind="bug", fields=fields, **meta)


def add_trap(world, title, path, text, **meta):
    return put(world.repo, "shop", title, f"`{path}` {text}.", type="gotcha", **meta)


class Session:
    def __init__(self, folder, agent="claude", session="s1", **common):
        self.agent = agent
        self.common = {"session_id": session, "cwd": str(folder), **common}

    def printed(self, event, deadline=math.inf, **sent):
        return hooks.respond(hosts.call_from(event, self.agent, self.common | sent), deadline)

    def hook(self, event, **sent):
        answer = json.loads(self.printed(event, **sent) or "{}")
        return text_at(answer, "hookSpecificOutput", "additionalContext")

    def runs(self, command, output="", **sent):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
        return self.hook("after-tool", **call, **sent)

    def reads(self, path, **sent):
        return self.hook(
            "after-tool", tool_name="Read", tool_input={"file_path": str(path)}, **sent
        )

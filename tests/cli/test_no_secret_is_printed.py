"""A secret that a hand left in the repo or the settings comes out of no command, page or tool."""

import hashlib
import html
import re

import pytest

from metadocs.web.app import READS
from tests.support.mcp_client import in_process
from tests.support.page import visiting
from tests.support.recalling import register
from tests.support.stories import made_up_token

TOKEN = made_up_token()
KEY_LINES = [hashlib.sha256(bytes([number])).hexdigest() for number in range(3)]
KEY = "\n".join(
    ["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"]
)
ESCAPED = f"&#{ord(TOKEN[0])};{TOKEN[1:]}"
ID = "PLANTED1"
# The title is long enough for its secret to be cut in half where it is shortened.
ENTRY = f"""
## The lantern is lit every evening by the job with {TOKEN}
<!-- metadocs id={ID} kind=note origin=distiller date=2026-01-10 tags=lamp,{TOKEN} -->

Light lamp.py with {TOKEN}, or with
{ESCAPED} or {TOKEN[:2]}\u200b{TOKEN[2:]}.

{KEY}

> "it takes {TOKEN}" (user, claude, 2026-01-10)
"""
# Those that print an entry's words or a setting show that something was taken out.
REDACTING = [
    *(
        f"{one}{form}"
        for one in (f"show {ID}", "list", "log", f"log {ID}")
        for form in ("", " --json")
    ),
    *(f"{one}{form}" for one in ("search lantern", "digest", "config") for form in ("", " --json")),
    *("verify --json", "brief --project shop", "config engine_command"),
    *(f"show {TOKEN}", f"list --kind {TOKEN}"),
    *(f"list --project {TOKEN}", f"search x --project {TOKEN}", f"pin {ID}", f"unpin {ID}"),
]
OTHERS = [
    *(f"{one}{form}" for one in ("review", "status", "sessions") for form in ("", " --json")),
    *(f"export out.jsonl --project shop{form}" for form in ("", " --json")),
    *("verify", "remember Something --project shop --json", f"forget {ID} --reason old"),
    *(f"restore {ID}", f"edit {ID}", "share ../team.git --projects shop --dry-run"),
]


@pytest.fixture
def planted(world):
    """In a title, a body, a tag, a quote, an older version, a commit's subject and a setting."""
    register(world.repo, "shop")
    (world.repo / "shop").mkdir()
    trailers = f"Metadocs-Actor: agent\nMetadocs-Operation: update {ID} because of {TOKEN}"
    for text, message in (
        (ENTRY.replace("Light", "Fire"), f"Add {TOKEN}"),
        (ENTRY, f"Go\n\n{trailers}"),
    ):
        (world.repo / "shop/notes.md").write_text(text)
        (world.repo / "USER.md").write_text(text.replace(ID, "PERSONAL"))
        world.git("add", ".")
        world.git("commit", "-qm", message)
    world.configure(engine_command=f"model --key {TOKEN}")
    world.env["EDITOR"] = str(world.program("editor", 'cat "$1" > "$HOME/opened"'))
    return world


def leaks(text):
    """Tags do not count, since a diff or a highlight can put one within a secret."""
    both = html.unescape(text + re.sub("<[^>]*>", "", text)).lower()
    return [one for one in (TOKEN[4:16], TOKEN[-12:], *KEY_LINES) if one.lower() in both]


@pytest.mark.slow
def test_no_command_prints_it(planted):
    planted.git("init", "-q", "--bare", planted.root / "team.git")
    printed = {}
    for command in (*REDACTING, *OTHERS):
        done = planted.cli(*command.split(), code=None)
        printed[command] = done.stdout + done.stderr
    printed["the editor"] = (planted.home / "opened").read_text()
    assert [command for command, text in printed.items() if leaks(text)] == []
    assert [printed[one] for one in REDACTING if "[REDACTED:" not in printed[one]] == []


def test_no_page_or_tool_gives_it(planted):
    with visiting(planted) as visitor:
        pages = {path: visitor.open(path.format(id=ID), file="USER.md") for path in READS}
    assert {page.status for page in pages.values()} == {200}
    assert [path for path, page in pages.items() if leaks(page.html)] == []
    with in_process() as agent:
        answer = agent.call("recall", query="lantern") + agent.call("read", id="PERSONAL")
    assert "[REDACTED:" in answer
    assert not leaks(answer)


def test_what_an_editor_was_given_is_not_saved_over_it(planted):
    planted.env["EDITOR"] = str(planted.program("editor", 'echo "More." >> "$1"'))
    assert "notes.md, line 2: a secret" in planted.cli("edit", ID, code=1).stderr
    with visiting(planted) as visitor:
        editor = visitor.open("/personal/edit", file="USER.md")
        assert "USER.md, line 2: a secret" in visitor.press(editor, "Save").words
    assert planted.git("status", "--porcelain") == ""
    assert (planted.repo / "shop/notes.md").read_text() == ENTRY


def test_an_allowed_hash_is_not_taken_for_a_secret(world):
    assert KEY_LINES[0] in world.cli("config", "secrets.allow", KEY_LINES[0]).stdout
    assert world.json("config")["secrets.allow"] == KEY_LINES[:1]

"""Every command in the guide, typed into a shell in the guide's order."""

import re
import shlex
import shutil
import signal
import subprocess
import sys

import httpx
import pytest

from tests.schedule.firing import linux_only
from tests.support.people import Machine, bare_remote
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    operation,
)
from tests.support.world import CHECKOUT

pytestmark = [pytest.mark.slow, linux_only]

RULE = "Always run the linter before a commit"
STALE = "Refunds go through `send_refund_fax`"
FEED = "The feed is built at night"
FEED_AGAIN = "Readers get new posts the next morning"
PRIVATE = "The landlord is called on Fridays"
# The guide's made-up ids.
TITLES = {
    "6B1N0CW": BUG_TITLE,
    "4M2X9T5": CHOICE_TITLE,
    "9C4W7TN": RULE,
    "3F8H2KD": STALE,
    "8R5V1QA": FEED,
    "2N6P0YE": FEED_AGAIN,
}
# What the reader is told to expect of a command.
PRINTS = {
    'metadocs search --sessions "export"': "empty on Mondays",
    "metadocs list": BUG_TITLE,
    "metadocs show 6B1N0CW": BUG_PROMPT,
    "metadocs brief": RULE,
    'metadocs search "empty export"': BUG_TITLE,
    "metadocs search --file export/rows.py": BUG_TITLE,
    "metadocs verify": "send_refund_fax",
    'metadocs search "deploy vpn"': "Deploys need the VPN",
    'metadocs search "staging"': "reset every Sunday",
    "metadocs log 4M2X9T5": "We moved sessions to the database",
}
MACHINES = {
    "# On the second laptop": "laptop",
    "# As the teammate": "teammate",
    "# On a new machine": "new",
}


class Reader(Machine):
    def __init__(self, root, name):
        super().__init__(root, name)
        shutil.rmtree(self.state)
        del self.env["METADOCS_HOME"]
        self.model.pose_as_claude()
        self.program("metadocs", f'exec {shlex.quote(sys.executable)} -m metadocs "$@"')
        self.scheduled = self.fake_crontab()
        (self.home / "code").symlink_to(self.shop().parent)
        self.folder = self.home

    def type(self, line):
        done = subprocess.run(
            ["sh", "-ec", f"{line}\npwd >&2"],
            env=self.env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        self.folder = done.stderr.splitlines()[-1]
        return done.stdout

    def open_page(self):
        with self.start("ui", text=True) as page:
            shown = httpx.get(page.stdout.readline().strip(), follow_redirects=True)
            page.send_signal(signal.SIGTERM)
        return shown.raise_for_status().text


def note(text, kind="fact"):
    return operation("ADD note", text, title=text, type=kind, scope="project", text=text + ".")


def live_a_week(me):
    """Returns the session that should have stayed private."""
    shop = me.shop()
    files = {
        "export/rows.py": "def test_monday_export(): ...\n",
        "refunds.py": "def send_refund_fax(): ...\n",
        "docs/adr/1.md": "# Prices are cents\n\nStatus: accepted\n\n## Decision\n\nNo floats.\n",
    }
    for path, text in files.items():
        (shop / path).parent.mkdir(parents=True, exist_ok=True)
        (shop / path).write_text(text)
    me.git("add", "-A", at=shop)
    me.env["GIT_COMMITTER_DATE"] = "2026-01-01T12:00Z"
    me.git("commit", "-qm", "Open the shop", at=shop)
    del me.env["GIT_COMMITTER_DATE"]
    me.git("rm", "-q", "refunds.py", at=shop)
    me.git("commit", "-qm", "Drop the fax", at=shop)
    session = me.session(shop).exchange(BUG_PROMPT, BUG_ANSWER)
    session.exchange(CHOICE_PROMPT).exchange(RULE).exchange(STALE)
    me.session("blog").exchange(FEED_AGAIN)
    me.session("drafts").exchange(FEED)
    me.model.follow(
        {"when": "=== EVIDENCE"},
        {"when": BUG_PROMPT, "reply": BUG + CHOICE + note(RULE, "rule") + note(STALE)},
        *({"when": text, "reply": note(text)} for text in (FEED, FEED_AGAIN, PRIVATE)),
    )
    me.program("editor", 'echo "Seen again in spring." >> "$1"')
    me.env["EDITOR"] = "editor"
    return me.session("diary").exchange(PRIVATE)


def test_the_guide_from_the_first_day_to_coming_back(bare_world):
    names = {"first": "Owner", "laptop": "Owner", "teammate": "Teammate", "new": "Owner"}
    machines = {key: Reader(bare_world.root / key, name) for key, name in names.items()}
    me, new = machines["first"], machines["new"]
    actual = {
        "git@example.com:me/memory.git": bare_remote(bare_world, "home.git"),
        "git@example.com:acme/memory.git": bare_remote(bare_world, "team.git"),
        "6513270e": live_a_week(me).id,
    }
    checked = set()
    guide = (CHECKOUT / "docs/guide.md").read_text()
    for block in re.findall(r"```sh\n(.*?)```", guide, re.DOTALL):
        lines = block.splitlines()
        machine = machines[MACHINES[lines.pop(0)]] if lines[0].startswith("#") else me
        if machine is new:
            shutil.copy(me.home / "metadocs.tar.gz", new.home)
        for line in lines:
            if line == "metadocs ui":
                assert BUG_TITLE in me.open_page()
                continue
            for key in TITLES.keys() & line.split() - actual.keys():
                actual[key] = me.entry(TITLES[key])["id"]
            printed = machine.type(" ".join(str(actual.get(one, one)) for one in line.split()))
            assert PRINTS.get(line, "") in printed, line
            checked.add(line)

    assert checked >= PRINTS.keys()
    assert RULE in (me.shop() / "AGENTS.md").read_text()
    assert "metadocs" not in me.scheduled.read_text()
    assert "metadocs" in new.scheduled.read_text()
    assert "Keep answers short" not in machines["teammate"].titles()
    kept = {entry["title"]: entry for entry in new.json("list")}
    assert sorted(kept) == sorted(me.titles())
    assert {CHOICE_TITLE, "Prices are cents", "Keep answers short"} <= kept.keys()
    assert kept.keys().isdisjoint({PRIVATE, FEED})
    assert kept[FEED_AGAIN]["project"] == "journal"
    assert kept[BUG_TITLE]["pinned"]
    assert kept[BUG_TITLE]["hand_edited"]
    assert not any("=== TURN" in prompt for prompt in new.model.prompts)

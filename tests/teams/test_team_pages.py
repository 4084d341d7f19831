"""What a teammate reads on the git host: the front page, and whose session an entry came from."""

import re

import pytest

from metadocs.base.text import digest
from metadocs.entries import document
from tests.support.people import forget, objects_in, person, push_by_hand, share
from tests.support.stories import BUG_TITLE, CHOICE, CHOICE_PROMPT, CHOICE_TITLE, made_up_token

PAGE = "shop/README.md"
FIRST_RELEASES_RECEIPT = re.compile(r"> \(\w+, ([\w-]+) ([^\s,]+), [0-9-]{10}\)")


def on_host(machine, remote, path=PAGE):
    return machine.git("show", f"main:{path}", at=remote)


def remember(machine, text):
    machine.cli("remember", text, cwd=machine.shop())


def settle(*machines):
    for machine in (*machines, *machines):
        machine.cli("sync")


@pytest.fixture
def crew(founder, joiner, remote):
    joiner.shop()
    joiner.cli("share", remote, "--projects", "shop", "--yes")
    settle(joiner, founder)
    return founder, joiner


def test_sharing_moves_the_page_and_nothing_personal_is_on_it(founder, remote):
    founder.cli("pin", founder.entry(BUG_TITLE)["id"])
    founder.cli("remember", "My passport is in the blue drawer", "--kind", "user")
    share(founder, remote)
    assert "· bug · 2026-11-03 · Founder\n" in on_host(founder, remote) + "\n"
    assert not (founder.repo / PAGE).exists()
    assert not re.search(b"pinned|passport", objects_in(remote))


def test_two_writers_end_with_one_page_and_stop_committing(crew, remote):
    founder, joiner = crew
    remember(founder, "Use pnpm.")
    joiner.learn(CHOICE, said=CHOICE_PROMPT)
    settle(founder, joiner)
    page, tip = on_host(founder, remote), founder.git("rev-parse", "main", at=remote)
    assert re.search(r"\[Use pnpm.* Founder", page)
    assert re.search(rf"\[{CHOICE_TITLE}.* Joiner", page)
    assert ".kept" not in founder.git("ls-tree", "-r", "main", at=remote)
    settle(joiner, founder)
    assert founder.git("rev-parse", "main", at=remote) == tip


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_plain_git_pull_does_not_stop_at_it(crew, remote, how):
    founder, joiner = crew
    remember(founder, "Use pnpm.")
    joiner.learn(CHOICE, said=CHOICE_PROMPT)
    founder.git("pull", "--no-edit", how, at=founder.team)
    founder.cli("sync")
    assert "[Use pnpm" in on_host(founder, remote)
    assert CHOICE_TITLE in on_host(founder, remote)


@pytest.mark.parametrize("by", ["uncommitted", "sync", "pull"])
def test_a_persons_text_wins_over_a_teammates_newer_page(crew, remote, by):
    founder, joiner = crew
    mine = (founder.team / PAGE).read_text() + "\nAsk me first.\n"
    (founder.team / PAGE).write_text(mine)
    if by != "uncommitted":
        founder.git("commit", "-qam", "Mine", at=founder.team)
    joiner.learn(CHOICE, said=CHOICE_PROMPT)
    if by == "pull":
        founder.git("pull", "--rebase", at=founder.team)
    settle(founder, joiner)
    assert (founder.team / PAGE).read_text() == mine
    assert CHOICE_TITLE in founder.titles()
    assert ("Ask me first" in on_host(founder, remote)) == (by != "uncommitted")
    assert ".kept" not in founder.git("ls-tree", "-r", "main", at=remote)


def test_a_teammates_secret_or_local_path_stops_nobodys_push(crew, remote):
    founder, joiner = crew
    titles = ["Harmless", f"Key {made_up_token()}", "Logs are in /home/joiner/logs"]
    push_by_hand(joiner, {"shop/actions.md": "".join(f"## {one}\n\nSo.\n\n" for one in titles)})
    founder.cli("sync")
    page = on_host(founder, remote)
    assert "[Harmless]" in page
    assert page.endswith("2 entries.")


def test_a_forgotten_title_leaves_the_hosts_page(crew, remote):
    founder, joiner = crew
    remember(founder, "Use pnpm.")
    forget(joiner, BUG_TITLE)
    settle(founder, joiner)
    assert BUG_TITLE not in on_host(founder, remote)


def test_a_receipt_without_its_quote_says_who_and_when(remote):
    ada = person(remote, "Ada")
    ada.git("config", "--global", "user.name", "Ada O'Neil, *Jr*")
    ada.cli("remember", "Use pnpm.", cwd=ada.shop())
    share(ada, remote)
    ada.learn(CHOICE, said=CHOICE_PROMPT)
    text = on_host(ada, remote, "shop/decisions.md")
    assert text.endswith("·Ada·O'Neil·Jr, 2026-11-03)")
    (receipt,) = ada.json("show", ada.entry(CHOICE_TITLE)["id"])["receipts"]
    assert receipt["quote"] == "Keep sessions in cookies"
    # The first release must still take the line for a receipt, and its tombstone must still count.
    agent, session = FIRST_RELEASES_RECEIPT.search(text).groups()
    (entry,) = document.parse("shop/decisions.md", text.encode()).sections
    assert {digest(agent, one)[:8] for one in (session, receipt["session"])} == entry.sessions

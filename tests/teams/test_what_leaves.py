"""What goes to a team, and what never does."""

import json
import time

import pytest

from tests.support.people import (
    objects_in,
    person,
    push_by_hand,
    share,
)
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    fact,
    made_up_token,
    operation,
)

QUOTE = b'compared local dates with UTC ones" ('


def test_share_previews_and_waits_for_a_yes(remote, founder):
    asked = founder.cli("share", remote, "--projects", "shop", code=2)
    assert BUG_TITLE in asked.stdout
    assert BUG_TITLE in founder.cli("share", remote, "--projects", "shop", "--dry-run").stdout
    assert objects_in(remote) == b""
    assert "is called shoe" in founder.cli("share", remote, "--projects", "shoe", code=2).stderr


@pytest.mark.parametrize("is_shared_first", [True, False])
def test_a_path_that_a_title_cuts_short_does_not_leave(remote, founder, is_shared_first):
    if is_shared_first:
        share(founder, remote)
    lead = "The logs of the nightly export are kept under"
    founder.cli("remember", f"{lead} {founder.home}/logs", "--project", "shop")
    if not is_shared_first:
        share(founder, remote)
    founder.cli("sync")
    assert f"{lead} …" in founder.titles()
    assert bytes(founder.home)[:25] not in objects_in(remote)


def test_nothing_personal_enters_any_object(remote, founder):
    place = founder.shop() / "canary-free/rows.py"
    with_path = f"Look in {place} and {founder.home}/notes"
    personal = {"type": "fact", "scope": "user", "text": "A personal canary about tabs."}
    before = [
        operation("ADD note", "said canary", title="Tabs canary", topic="coding", **personal),
        operation(
            "ADD note",
            "notes, said canary",
            title="Where",
            type="fact",
            scope="project",
            text=with_path,
        ),
    ]
    founder.learn(*before, said=f"{with_path}, said canary")
    assert founder.json("review") == []
    founder.cli("remember", "My canary is yellow")
    founder.cli("remember", "Another project's canary", "--project", "canary")
    founder.cli("pin", founder.entry(BUG_TITLE)["id"])
    share(founder, remote)
    after = [
        operation(
            "ADD user", "later canary", title="Canary tickets", where="In the canary tracker"
        ),
        operation(
            "UPDATE HANDLE(Where)", "later canary", scope="user", title="Mine", text="Now a canary."
        ),
        fact(1, "later canary"),
    ]
    assert founder.learn(*after, said="Look in there, later canary")["added"] == 3
    founder.cli("remember", f"Logs are in {founder.home}/logs", "--project", "shop")
    founder.cli("pin", founder.entry("Where")["id"])
    founder.cli("forget", founder.entry("Where")["id"], "--reason", f"See {founder.home}/why")
    founder.cli("pause")
    founder.cli("sync")
    for repo in (remote, founder.team):
        stored = objects_in(repo).replace(b"canary-free/rows.py and ~/notes", b"")
        assert BUG_TITLE.encode() in stored
        assert b"Logs are in ~/logs" in stored
        for private in (b"canary", b"Canary", QUOTE, bytes(founder.root), b"USER.md", b"pins"):
            assert private not in stored
    assert not set(founder.git("rev-list", "HEAD").split()) & set(
        founder.git("rev-list", "main", at=remote).split()
    )
    entry = founder.entry(BUG_TITLE)
    assert entry["pinned"]
    assert [one | {"session": ""} for one in entry["receipts"]] == [
        {
            "quote": None,
            "role": "user",
            "agent": "claude",
            "session": "",
            "date": "2026-11-03",
            "who": "Founder",
        }
    ]
    assert not (founder.repo / "shop").exists()


@pytest.mark.parametrize("path", ["USER.md", "topics/tools.md", "shop/notes.md"])
def test_something_personal_committed_by_hand_is_not_pushed(remote, founder, path):
    share(founder, remote)
    (founder.team / path).parent.mkdir(exist_ok=True)
    where = founder.home if "shop" in path else "a drawer"
    (founder.team / path).write_text(f"## Canary\n\nIt is in {where}\n")
    assert "shop" not in path or "local_path" in founder.problems()
    founder.git("add", ".", at=founder.team)
    founder.git("commit", "-qm", "Oops", at=founder.team)
    assert "Nothing was pushed" in founder.cli("sync", code=1).stderr
    assert b"Canary" not in objects_in(remote)


def test_share_refuses_a_file_with_a_secret(remote, founder):
    founder.retype(BUG_TITLE, "no rows", made_up_token())
    assert "a secret" in founder.cli("share", remote, "--projects", "shop", "-y", code=1).stderr
    assert objects_in(remote) == b""


def test_what_a_joiner_had_stays_private_until_they_share_it(remote, founder):
    share(founder, remote)
    joiner = person(remote, "Joiner")
    joiner.learn(BUG, CHOICE, said=f"{CHOICE_PROMPT}. {BUG_ANSWER}", folder="my-shop")
    assert "2 earlier entries stay private" in joiner.cli("join", remote).stdout
    change = operation(f"UPDATE HANDLE({CHOICE_TITLE})", "about cookies", why="Redis costs money.")
    assert joiner.learn(change, said="More about cookies", folder="my-shop")["updated"] == 1
    assert CHOICE_TITLE.encode() not in objects_in(remote)
    joiner.cli("share", remote, "--projects", "my-shop", "--yes")
    founder.cli("sync")
    assert sorted(founder.titles()) == sorted(joiner.titles()) == [CHOICE_TITLE, BUG_TITLE]
    assert len(founder.entry(BUG_TITLE)["receipts"]) == 2


def test_quotes_go_only_with_the_share_and_the_members_consent(remote, founder):
    share(founder, remote, "--quotes")
    assert QUOTE in objects_in(remote)
    joiner = person(remote, "Joiner")
    assert "--quotes" in joiner.cli("join", remote).stderr
    joiner.learn(fact(1, "first words"), said="first words")
    joiner.cli("join", remote, "--quotes")
    joiner.learn(fact(2, "second words"), said="second words")
    assert b"first words" not in objects_in(remote)
    assert b"second words" in objects_in(remote)


def test_a_team_can_require_review(remote, founder):
    share(founder, remote, "--review")
    joiner = person(remote, "Joiner")
    joiner.cli("join", remote)
    assert joiner.learn(CHOICE, said=CHOICE_PROMPT)["held"] == 1
    assert CHOICE_TITLE.encode() not in objects_in(joiner.team)
    joiner.cli("approve", joiner.json("review")[0]["id"])
    joiner.cli("sync")
    assert CHOICE_TITLE.encode() in objects_in(remote)
    assert b"Keep sessions in cookies" not in objects_in(remote)


def test_a_teammate_cannot_draw_in_another_project_or_my_quotes(remote, founder, joiner):
    private = founder.checkout("diary", "https://example.com/founder/diary.git")
    (record,) = (joiner.team / ".metadocs/projects").iterdir()
    claimed = json.loads(record.read_text())
    claimed["aliases"].append("remote:example.com/founder/diary")
    team = json.loads((joiner.team / ".metadocs/team.json").read_text()) | {"quotes": True}
    files = {f".metadocs/projects/{record.name}": claimed, ".metadocs/team.json": team}
    push_by_hand(joiner, {path: json.dumps(value) for path, value in files.items()})
    founder.session(private).exchange(CHOICE_PROMPT)
    founder.model.replies(CHOICE)
    founder.run()
    founder.learn(fact(1, "private words"), said="private words")
    assert founder.entry(CHOICE_TITLE)["repo"] == str(founder.repo)
    assert CHOICE_TITLE.encode() not in objects_in(remote)
    assert b"private words" not in objects_in(remote)


def test_paths_after_a_scheme_or_a_flag_do_not_reach_the_team(remote, founder):
    share(founder, remote)
    texts = [
        f"Use sqlite:///{founder.shop()}/dev.db",
        "Set DOCKER_HOST=unix:///Users/me/.docker/run/docker.sock",
        "Build with -I/home/me/include",
        "Dumps are in /mnt/c/Users/me/dumps",
    ]
    for text in texts:
        founder.cli("remember", text, "--project", "shop", "--title", text[:3])
    founder.cli("sync")
    assert [text for text in texts if text.encode() in objects_in(remote)] == []


def test_a_servers_path_or_a_route_is_not_rewritten(remote, founder):
    text = "On prod the app is in /home/deploy/shop/current, and GET /home/feed/latest is cached"
    founder.cli("remember", text, "--project", "shop", "--title", "Prod")
    preview = share(founder, remote).stdout
    assert founder.entry("Prod")["body"] == text, preview


def test_the_preview_is_true_whatever_the_spelling_of_the_address(remote, founder):
    founder.cli("remember", "Public", "--project", "docs")
    founder.cli("share", remote, "--projects", "docs", "--quotes", "-y")
    founder.cli("share", f"file://{remote}", "--projects", "shop", "-y", code=1)
    assert QUOTE not in objects_in(founder.team)
    assert "WITH their quotes" in share(founder, f"file://{remote}").stdout


def test_a_redo_does_not_publish_what_stays_private(remote, founder):
    share(founder, remote)
    joiner = person(remote, "Joiner")
    joiner.learn(CHOICE, said=CHOICE_PROMPT)
    assert "stays private" in joiner.cli("join", remote).stdout
    joiner.run("--redo", "--project", "shop")
    assert CHOICE_TITLE.encode() not in objects_in(remote), joiner.titles()


def test_a_name_alone_does_not_draw_in_my_private_checkout(remote):
    founder, joiner = person(remote, "Founder"), person(remote, "Joiner")
    founder.cli("remember", "The API is versioned", "--project", "api")
    founder.cli("share", remote, "--projects", "api", "-y")
    said = joiner.cli("join", remote).stdout
    private = joiner.checkout("side/api", "https://example.com/secret-startup/api.git")
    joiner.session(private).exchange(CHOICE_PROMPT)
    joiner.model.replies(CHOICE)
    joiner.run()
    stored = objects_in(remote)
    assert (CHOICE_TITLE.encode() in stored, b"secret-startup" in stored) == (False, False), said


def test_join_does_not_take_the_name_of_my_own_project(remote, founder):
    share(founder, remote)
    joiner = person(remote, "Joiner")
    joiner.session(joiner.checkout("shop", "https://example.com/private/shop.git")).exchange("hi")
    joiner.cli("index")
    joiner.cli("join", remote)
    said = joiner.cli("remember", "My own shop's canary", "--project", "shop").stdout
    joiner.cli("sync")
    assert b"canary" not in objects_in(remote), said


def test_a_teammate_cannot_turn_off_my_review(remote, founder):
    share(founder, remote, "--review")
    joiner = person(remote, "Joiner")
    joiner.cli("join", remote)
    team = json.loads((joiner.team / ".metadocs/team.json").read_text()) | {"review": False}
    push_by_hand(joiner, {".metadocs/team.json": json.dumps(team)})
    report = founder.learn(CHOICE, said=CHOICE_PROMPT)
    assert CHOICE_TITLE.encode() not in objects_in(remote), report


def test_what_a_teams_review_holds_is_not_archived(remote, founder, monkeypatch):
    share(founder, remote, "--review")
    assert founder.learn(CHOICE, said=CHOICE_PROMPT)["held"] == 1
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 31 * 86_400)
    founder.run()
    assert len(founder.json("review")) == 1

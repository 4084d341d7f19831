"""One person's two laptops."""

import shutil
import socket
import threading

import pytest

from tests.support.people import Machine, bare_remote, offline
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

FIX = "Convert both dates to UTC before comparing."
SYMPTOM = "Monday's export had no rows."


@pytest.fixture
def remote(bare_world):
    return bare_remote(bare_world)


def laptop(remote, name, person="Owner"):
    machine = Machine(remote.parent / name, person)
    machine.cli("init", remote)
    machine.configure(push=False)
    return machine


@pytest.fixture
def first(remote):
    machine = laptop(remote, "first")
    machine.learn(BUG, said=BUG_ANSWER)
    machine.cli("sync")
    return machine


@pytest.fixture
def second(remote, first):
    return laptop(remote, "second")


def settle(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.cli("sync")
    assert len({machine.git("rev-parse", "HEAD") for machine in machines}) == 1
    assert [machine.git("status", "--porcelain") for machine in machines] == [""] * len(machines)


def update(machine, day="2026-11-05", **fields):
    change = operation(f"UPDATE HANDLE({BUG_TITLE})", "the Monday export", **fields)
    assert machine.learn(change, said="More on the Monday export", day=day)["updated"] == 1


def retire(machine):
    gone = operation(f"RETIRE HANDLE({BUG_TITLE})", "the Monday export", reason="It was removed.")
    assert machine.learn(gone, said="Drop the Monday export", day="2026-11-05")["retired"] == 1


def test_a_second_laptop_shares_everything(remote, first):
    first.cli("remember", "Answer in British English")
    first.cli("pin", first.entry(BUG_TITLE)["id"])
    first.cli("sync")
    second = Machine(remote.parent / "second", "Owner")
    assert "including USER.md" in second.cli("init", remote).stderr
    assert second.entry(BUG_TITLE)["pinned"]
    assert second.entry("Answer in British English")["file"] == "USER.md"
    second.learn(CHOICE, said=CHOICE_PROMPT)
    assert first.json("sync")["repos"][0]["received"] == 1
    assert first.entry(CHOICE_TITLE)["author"] is None


def test_init_takes_a_clone_and_turns_syncing_on(remote, first):
    second = Machine(remote.parent / "second", "Owner")
    second.git("clone", "-q", remote, second.repo, at=second.home)
    second.cli("init", second.repo)
    assert second.cli("config", "push").stdout.strip() == "true"


@pytest.mark.parametrize("as_clone", [False, True])
def test_someone_elses_home_repo_is_refused(remote, first, as_clone):
    other = Machine(remote.parent / "other", "Stranger")
    if as_clone:
        other.git("clone", "-q", remote, other.repo, at=other.home)
    given = other.repo if as_clone else remote
    assert "metadocs join" in other.cli("init", given, code=1).stderr
    assert other.repo.exists() == as_clone
    assert other.cli("config", "repo").stdout.strip() == ""
    other.cli("init", given, "--mine")
    assert other.titles() == [BUG_TITLE]


@pytest.mark.parametrize(("person", "code"), [("Owner", 0), ("Stranger", 1)])
def test_a_memory_begun_apart_merges_only_if_it_is_the_same_persons(remote, first, person, code):
    apart = Machine(remote.parent / "apart", person)
    apart.cli("init", apart.repo)
    apart.learn(CHOICE, said=CHOICE_PROMPT)
    apart.git("remote", "add", "origin", remote)
    apart.cli("sync", code=code)
    first.cli("sync")
    authors = {one["title"]: one["author"] for one in first.json("list")}
    assert authors == {BUG_TITLE: None} | ({} if code else {CHOICE_TITLE: None})


def test_nothing_is_pushed_into_a_code_repository(first):
    code = first.checkout("code")
    (code / "main.py").write_text("")
    first.git("add", ".", at=code)
    first.git("commit", "-qm", "Code", at=code)
    first.git("branch", "-M", "main", at=code)
    first.git("remote", "set-url", "origin", code)
    assert "main.py" in first.cli("sync", code=1).stderr


def test_changes_to_different_fields_are_both_kept(first, second):
    update(first, proof="It has passed for a month.")
    second.retype(BUG_TITLE, FIX, "Use aware datetimes.")
    settle(first, second)
    entry = first.entry(BUG_TITLE)
    assert "for a month" in entry["body"]
    assert "Use aware datetimes." in entry["body"]
    assert entry["hand_edited"]
    assert len(entry["receipts"]) == 2
    assert second.json("review") == []


@pytest.mark.parametrize("person_first", [True, False])
def test_a_persons_edit_beats_a_models(first, second, person_first):
    first.retype(BUG_TITLE, FIX, "Use aware datetimes.")
    update(second, fix="Store everything in UTC.")
    settle(*((first, second) if person_first else (second, first)))
    assert "**Fix:** Use aware datetimes." in second.entry(BUG_TITLE)["body"]


def test_between_two_models_the_remote_wins(first, second):
    update(first, fix="Store everything in UTC.")
    update(second, fix="Compare dates only.", day="2026-11-06")
    settle(first, second)
    assert "**Fix:** Store everything in UTC." in second.entry(BUG_TITLE)["body"]
    assert second.json("review") == []


def test_a_hand_edit_that_loses_waits_for_its_author(first, second):
    first.retype(BUG_TITLE, FIX, "Use aware datetimes.")
    first.retype(BUG_TITLE, SYMPTOM, "No rows at all.")
    second.retype(BUG_TITLE, FIX, "Drop the filter.")
    settle(first, second)
    assert "Use aware datetimes." in second.entry(BUG_TITLE)["body"]
    assert first.json("review") == []
    (held,) = second.json("review")
    second.cli("approve", held["id"])
    settle(second, first)
    body = first.entry(BUG_TITLE)["body"]
    assert "Drop the filter." in body
    assert "No rows at all." in body


@pytest.mark.parametrize("edit_first", [True, False])
def test_forgetting_beats_editing_and_the_edit_can_be_put_back(first, second, edit_first):
    first.retype(BUG_TITLE, FIX, "Use aware datetimes.")
    second.cli("forget", second.entry(BUG_TITLE)["id"], "--reason", "noise")
    settle(*((first, second) if edit_first else (second, first)))
    assert first.titles() == []
    assert second.json("review") == []
    (held,) = first.json("review")
    first.cli("approve", held["id"])
    settle(first, second)
    assert "Use aware datetimes." in second.entry(BUG_TITLE)["body"]


def test_an_edit_that_was_seen_before_it_was_forgotten_is_not_queued(first, second):
    first.retype(BUG_TITLE, FIX, "Use aware datetimes.")
    settle(first, second)
    second.cli("forget", second.entry(BUG_TITLE)["id"], "--reason", "noise")
    settle(second, first)
    assert first.json("review") == []


@pytest.mark.parametrize("edit_first", [True, False])
def test_a_persons_edit_beats_a_models_retirement(first, second, edit_first):
    first.retype(BUG_TITLE, FIX, "Use aware datetimes.")
    retire(second)
    settle(*((first, second) if edit_first else (second, first)))
    assert "Use aware datetimes." in second.entry(BUG_TITLE)["body"]


def test_a_restore_undoes_only_the_forgetting_that_it_saw(first, second):
    key = first.entry(BUG_TITLE)["id"]
    # With one reason, the two could make the very same commit.
    for machine, reason in ((first, "noise"), (second, "wrong")):
        machine.cli("forget", key, "--reason", reason)
        machine.cli("sync")
    first.cli("restore", key)
    settle(first, second)
    assert first.titles() == []
    first.cli("restore", key)
    settle(first, second)
    assert second.titles() == [BUG_TITLE]


def test_tombstones_travel_and_a_restore_does_too(first, second):
    key = first.entry(BUG_TITLE)["id"]
    first.cli("forget", key, "--reason", "noise")
    second.learn(CHOICE, said=CHOICE_PROMPT)
    settle(first, second)
    assert second.learn(BUG, said=BUG_ANSWER)["dropped"] == 1
    second.cli("restore", key)
    settle(second, first)
    assert BUG_TITLE in first.titles()


@pytest.mark.parametrize("forgetter_first", [True, False])
def test_a_story_forgotten_on_one_laptop_does_not_come_from_the_other(
    first, second, forgetter_first
):
    for machine in (first, second):
        machine.learn(CHOICE, said=CHOICE_PROMPT)
    first.cli("forget", first.entry(CHOICE_TITLE)["id"], "--reason", "noise")
    settle(*((first, second) if forgetter_first else (second, first)))
    assert first.titles() == [BUG_TITLE]


def test_an_entry_deleted_on_the_git_host_stays_gone(remote, first):
    host = remote.parent / "host"
    first.git("clone", "-q", remote, host, at=remote.parent)
    (host / "shop/bugs.md").write_text("# shop: bugs\n")
    first.git("commit", "-qam", "Delete it", at=host)
    first.git("push", "-q", at=host)
    first.cli("sync")
    assert first.learn(BUG, said=BUG_ANSWER)["dropped"] == 1


def test_one_project_under_two_names_becomes_one(remote):
    first = laptop(remote, "first")
    first.cli("sync")
    second = laptop(remote, "second")
    first.learn(BUG, said=BUG_ANSWER)
    second.learn(CHOICE, said=CHOICE_PROMPT, folder="my-shop")
    (second.repo / "my-shop/notes.md").write_text("## Typed here\n\nSome words.\n")
    typed = second.entry("Typed here")["id"]
    settle(first, second)
    assert {one["project"] for one in second.json("list")} == {"shop"}
    assert first.entry("Typed here")["id"] == typed
    assert not (second.repo / "my-shop").exists()
    second.learn(fact(1, "a new thing"), said="a new thing", folder="my-shop")
    assert {one["project"] for one in (*second.json("list"), *second.json("sessions"))} == {"shop"}


def test_one_project_under_two_ids_becomes_one(first, second):
    code = first.checkout("api", "https://example.com/acme/api.git")
    copy = shutil.copytree(code, second.root / "code/api")
    second.git("remote", "remove", "origin", at=copy)
    for seed, (machine, folder) in enumerate(((first, code), (second, copy))):
        machine.session(folder).exchange("a new thing")
        machine.model.replies(fact(seed, "a new thing"))
        machine.run()
    settle(first, second)
    second.session(copy).exchange("a new thing")
    second.model.replies(fact(2, "a new thing"))
    second.run()
    listed = second.json("list", "--project", "api")
    assert (len(listed), len({one["project_id"] for one in listed})) == (3, 1)
    assert {one["project"] for one in second.json("sessions")} == {"api"}


def test_two_projects_under_one_name_stay_two(first, second):
    for seed, machine in enumerate((first, second)):
        code = machine.checkout("api", f"https://example.com/org{seed}/api.git")
        machine.session(code).exchange("a new thing")
        machine.model.replies(fact(seed, "a new thing"))
        machine.run()
    settle(first, second)
    second.session(code).exchange("a new thing")
    second.model.replies(fact(2, "a new thing"))
    second.run()
    labels = sorted(one["project"] for one in second.json("list") if one["project"] != "shop")
    assert labels[0] == "api" != labels[1] == labels[2]


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_a_pull_that_stopped_half_way_is_repaired(first, second, how):
    for seed, machine in enumerate((first, second)):
        machine.learn(fact(seed, "a new thing"), said="a new thing")
    first.cli("sync")
    second.git("pull", how, check=False)
    notes = second.repo / "shop/notes.md"
    assert "<<<<<<<" in notes.read_text()
    notes.write_text(notes.read_text() + "typed while resolving\n")
    assert "metadocs sync" in second.cli("remember", "Not now", code=1).stderr
    assert "repo_mid_merge" in second.problems()
    assert "rescued" in second.cli("sync").stderr
    assert "typed while" in next(second.repo.glob(".git/metadocs/rescued/*/shop/*")).read_text()
    settle(second, first)
    assert len(first.titles()) == 3
    assert second.problems() == {}


def test_a_rebase_of_the_persons_own_is_left_to_them(first):
    first.git("-c", "sequence.editor=sh -c 'echo break > \"$1\"' -", "rebase", "-i", "HEAD~")
    assert "middle of" in first.cli("sync", code=1).stderr
    assert (first.repo / ".git/rebase-merge").exists()


def test_conflict_markers_that_were_committed_are_taken_out(first, second):
    for seed, machine in enumerate((first, second)):
        machine.learn(fact(seed, "a new thing"), said="a new thing")
    first.cli("sync")
    second.git("pull", "--no-rebase", check=False)
    second.git("commit", "-qam", "Careless")
    second.git("push", "-q")
    settle(first, second)
    assert "<<<<<<<" not in (second.repo / "shop/notes.md").read_text()
    assert len(second.titles()) == 3


def test_an_unclear_file_is_not_overwritten(first, second):
    update(first, proof="It has passed for a month.")
    first.cli("sync")
    second.retype(BUG_TITLE, FIX, f"{FIX}\n\n```sh\nnever closed")
    assert "not closed" in second.cli("sync", code=1).stderr
    second.retype(BUG_TITLE, "never closed", "closed\n```")
    settle(second, first)
    assert "closed\n```" in first.entry(BUG_TITLE)["body"]


def test_text_outside_entries_and_other_files_survive(first, second):
    for machine, word in ((first, "alpha"), (second, "beta")):
        machine.retype(BUG_TITLE, "# shop: bugs\n", f"# shop: bugs\n\nAbout {word}.\n")
        with (machine.repo / "shop/bugs.md").open("a") as file:
            file.write(f"\n# Scratch\n\n{word} notes\n")
        (machine.repo / "todo.txt").write_text(word)
        machine.git("add", ".")
        machine.git("commit", "-qm", "By hand")
    settle(first, second)
    text = (first.repo / "shop/bugs.md").read_text()
    assert all(one in text for one in ("About alpha", "About beta", "alpha notes", "beta notes"))
    assert sorted(file.read_text() for file in first.repo.glob("todo.txt*")) == ["alpha", "beta"]


def test_a_pause_reaches_the_other_laptop_before_it_distils(first, second):
    first.cli("pause")
    first.cli("sync")
    second.configure(push=True)
    assert second.learn(CHOICE, said=CHOICE_PROMPT)["calls"] == 0


def test_offline_the_commits_stay_and_status_says_why(remote, first):
    first.configure(push=True)
    with offline(remote):
        assert first.learn(CHOICE, said=CHOICE_PROMPT, code=1)["added"] == 1
        assert "could not fetch" in first.problems()["sync_failed"]
        assert first.json("status")["repos"][0]["unpushed"] == 1
    first.cli("sync")
    assert "sync_failed" not in first.problems()
    assert first.git("rev-parse", "main", at=remote) == first.git("rev-parse", "HEAD")


def test_a_race_is_retried(remote, first, second):
    first.learn(CHOICE, said=CHOICE_PROMPT)
    second.learn(fact(1, "a new thing"), said="a new thing")
    rival = f'unset GIT_DIR; git -C "{first.repo}" push -q origin main'
    second.hook("pre-push", f'rm "$0"; {rival}')
    assert second.json("sync")["repos"][0] | {"path": ""} == {
        "name": "home",
        "path": "",
        "ok": True,
        "received": 1,
        "pushed": True,
        "held": 0,
    }


def test_a_rewritten_remote_does_not_get_its_old_history_back(remote, first, second):
    second.learn(CHOICE, said=CHOICE_PROMPT)
    first.git("reset", "-q", "--hard", "HEAD~")
    first.git("push", "-q", "--force")
    assert "rewritten" in second.cli("sync", code=1).stderr
    assert BUG_TITLE not in first.git("log", "-p", "main", at=remote)


def test_a_secret_in_the_persons_own_commit_is_not_pushed(remote, first):
    (first.repo / "notes.txt").write_text(made_up_token())
    first.git("add", "notes.txt")
    first.git("commit", "-qm", "Mine")
    assert "holds a secret (github-token)" in first.cli("sync", code=1).stderr
    assert "notes.txt" not in first.git("ls-tree", "main", at=remote)


def test_git_never_asks_for_a_password(first):
    asked = first.root / "asked"
    first.git("config", "core.askPass", first.program("ask", f': > "{asked}"; sleep 200'))

    def demand_password(server):
        with server.accept()[0] as client:
            client.recv(65536)
            client.sendall(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm=x\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=demand_password, args=[server], daemon=True).start()
        first.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.getsockname()[1]}/m")
        assert "prompts disabled" in first.cli("sync", code=1).stderr
    assert not asked.exists()


def test_with_no_remote_sync_says_what_to_do(world):
    assert "git remote add" in world.cli("sync", code=1).stderr

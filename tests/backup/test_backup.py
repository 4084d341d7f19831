import json
import os
import shutil
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from metadocs.backup import snapshot
from metadocs.base.files import try_lock
from tests.release.dated_world import DatedWorld
from tests.release.packing import Recording
from tests.support.backups import back_up, files_of, new_machine, restore
from tests.support.people import bare_remote, offline, person, share
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    fact,
    learn,
    made_up_token,
    made_up_words,
)
from tests.support.world import CHECKOUT, wait_until


def test_all_comes_back_and_nothing_is_distilled_twice(world):
    learn(world, BUG, CHOICE, fact(1, "never said"))
    world.session().exchange("Only this is still pending")
    world.cli("index")
    world.git("branch", "idea")
    (world.repo / "USER.md").write_text("stashed")
    world.git("stash")
    with (world.repo / "shop/bugs.md").open("a") as file:
        file.write("\n## Typed by hand\n\nNot committed yet.\n")
    (world.repo / os.fsdecode(b"caf\xe9 notes.txt")).write_text("untracked")
    world.configure(max_calls=7)
    file, new = back_up(world), new_machine(world)
    assert file.stat().st_mode & 0o777 == 0o600
    shutil.copytree(world.home / ".claude", new.home / ".claude")

    assert "(restored)" in restore(new, file).stdout
    restored = [*new.state.rglob("*"), new.repo, *new.repo.rglob("*")]
    assert [one for one in restored if one.stat().st_mode & 0o077] == []
    for asked in (("log", "--all", "--format=%H"), ("stash", "list"), ("status", "-s"), ("diff",)):
        assert new.git(*asked) == world.git(*asked) != ""
    assert new.titles() == world.titles()
    assert new.json("review")[0]["id"] == world.json("review")[0]["id"]
    assert (new.json("config", "max_calls"), new.json("config", "push")) == (7, False)
    assert sorted(os.listdir(new.home)) == [".claude", "memory", "state"]

    new.run()
    (prompt,) = new.model.prompts
    assert "Only this is still pending" in prompt
    assert CHOICE_PROMPT not in prompt


def test_a_new_store_is_included_and_caches_logs_locks_and_wiring_are_not(world):
    learn(world, BUG)
    world.cli("search", "export")
    world.cli("install", "--agent", "claude")
    for name in ("schedule.json", "job.sh", "scheduler.log.1", "models/m", "later/record.json"):
        (world.state / name).parent.mkdir(exist_ok=True)
        (world.state / name).write_text("{}")
    with closing(sqlite3.connect(world.state / "later.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 'in the log' AS a")
        file = back_up(world)
    stored = {name for name in files_of(file) if not name.startswith("repo/")}
    assert stored - {"settings/followed-rules.json", "state/given.db", "state/deliveries.db"} == {
        *("settings/config.toml", "state/index.db", "state/review.db", "state/spare.db"),
        *("state/later.db", "state/later/record.json"),
    }
    restore(new := new_machine(world), file)
    with closing(sqlite3.connect(new.state / "later.db")) as db:
        assert db.execute("SELECT a FROM t").fetchall() == [("in the log",)]


def test_a_commit_that_a_team_lacks_is_pushed_after_a_restore(bare_world):
    remote = bare_remote(bare_world)
    founder = person(remote, "Founder")
    founder.learn(BUG, said=BUG_ANSWER)
    share(founder, remote)
    with offline(remote):
        founder.learn(CHOICE, said=CHOICE_PROMPT, code=1)
    new = new_machine(bare_world)
    assert str(remote) in restore(new, back_up(founder)).stderr
    assert CHOICE_TITLE not in new.git("log", "-p", at=remote)
    new.cli("sync")
    assert CHOICE_TITLE in new.git("log", "-p", at=remote)


def test_paths_follow_the_home_and_exclusions_hold_in_both(world):
    for name in ("notes", "secret", "private"):
        (world.home / name).mkdir()
        world.session(world.home / name).exchange(f"Said in {name}. {CHOICE_PROMPT}")
    world.configure(projects=["all"], exclude__folders=[str(world.home / "secret"), "~/private"])
    world.configure(sources__claude__folders=[str(world.home / "more")])
    world.git("remote", "add", "origin", world.home / "home.git")
    world.model.replies(CHOICE)
    world.run()
    file, new = back_up(world), new_machine(world)
    for name in (".claude", "notes", "secret", "private"):
        (world.home / name).rename(new.home / name)
    (new.home / "home.git").mkdir()
    restore(new, file)
    for name in ("notes", "secret", "private"):
        new.session(new.home / name).exchange(f"Later in {name}")
    new.run()

    (prompt,) = new.model.prompts
    assert prompt.startswith("Project: notes\n")
    assert CHOICE_TITLE in prompt
    for text in (b"Said in secret", b"Said in private", b"Later in secret", b"Later in private"):
        assert text not in new.everything_written()
    assert new.json("config", "sources.claude.folders") == [str(new.home / "more")]
    assert new.git("remote", "get-url", "origin") == str(new.home / "home.git")


def test_the_usual_folders_and_one_folder_restore_into_each_other(world):
    learn(world, BUG)
    new = new_machine(world)
    del new.env["METADOCS_HOME"]
    new.cli("doctor", code=None)
    new.cli("config", "secrets.patterns", "CUST-[0-9]{8}")
    world.configure(secrets__patterns=["ORD-[0-9]{8}"])
    restore(new, back_up(world))
    restore(third := new_machine(world, "third"), back_up(new))
    assert third.titles() == [BUG_TITLE]
    assert len(third.json("sessions")) == 1
    assert third.json("config", "secrets.patterns") == ["ORD-[0-9]{8}", "CUST-[0-9]{8}"]


def test_during_a_call_the_dialogue_is_still_pending_and_no_run_is_claimed(world):
    world.session().exchange(CHOICE_PROMPT)
    gate, started = world.root / "gate", world.root / "started"
    script = f'echo > "{started}"; until [ -e "{gate}" ]; do sleep 0.05; done'
    slow = world.program("slow", f'{script}; exec "{world.model.program}"')
    world.configure(engine_command=str(slow))
    with world.start("run") as run:
        try:
            wait_until(started.exists)
            file = back_up(world)
        finally:
            gate.touch()
            run.communicate()
    restore(new := new_machine(world), file)
    assert new.json("status")["last_run"] is None
    new.model.replies(CHOICE)
    assert new.run()["added"] == 1


@pytest.mark.slow
def test_backups_made_all_through_a_run_each_come_to_the_same_memory(world):
    rules = []
    for number in range(8):
        said = made_up_words(f"said {number}", 6)
        world.session(f"project{number % 4}", day=f"2026-11-1{number}").exchange(said, "x " * 900)
        held = fact(f"held {number}", "never said")
        pause = f"import time; time.sleep({0.3 + number / 20})"
        rules.append({"when": said, "reply": fact(number, said) + held, "python": pause})
    world.configure(batch_chars=2_000, parallel_calls=2, tidy__in_run=False)
    world.model.follow(*reversed(rules))
    files = []
    with world.start("run") as run:
        while run.poll() is None:
            files.append(back_up(world).rename(world.root / f"saved {len(files)}"))
        assert run.wait() == 0
    wanted, stages = _memory_of(world), set()
    assert list(map(len, wanted)) == [8, 8]
    for number, file in enumerate(files[:: len(files) // 6 + 1]):
        restore(new := new_machine(world, f"new{number}"), file)
        shutil.copytree(world.home / ".claude", new.home / ".claude")
        new.model.follow(*({**one, "python": ""} for one in reversed(rules)))
        stages.add(done := len(new.titles()))
        assert new.run()["calls"] <= 8 - done
        assert _memory_of(new) == wanted
    assert stages - {0, 8}


def _memory_of(world):
    return sorted(world.titles()), sorted(one["title"] for one in world.json("review"))


def test_a_repo_that_had_gone_back_in_time_still_catches_up(world):
    learn(world, BUG)
    shutil.copytree(world.repo, earlier := world.root / "earlier")
    learn(world, CHOICE, day="2026-11-04")
    shutil.rmtree(world.repo)
    earlier.rename(world.repo)
    restore(new := new_machine(world), back_up(world))
    new.run()
    assert (sorted(new.titles()), new.model.calls) == ([CHOICE_TITLE, BUG_TITLE], [])


def test_no_credential_that_git_lacks_is_saved(world):
    token = made_up_token()
    world.cli("index")
    (world.repo / "USER.md").write_text(f"## Deploys\n\nUse {token} on Fridays.\n")
    (world.repo / ".git/info/exclude").write_text(".env\n")
    (world.repo / ".env").write_text(f"TOKEN={token}\n")
    _drop_in(world, "read", f"Read with {token} <private>my diary</private>")
    world.cli("index")
    _drop_in(world, "secret", f"Unread with {token}")
    _drop_in(world, "plain", "Unread and harmless")
    world.configure(api_key_command=f"echo {token}")
    with (world.state / "config.toml").open("a") as settings:
        settings.write(f"# was {token}\n")

    said = " ".join(world.cli("backup", file := world.root / "saved").stderr.split())
    saved = b"".join(files_of(file).values())
    assert token.encode() not in saved
    assert b"my diary" not in saved
    assert token in (world.repo / "USER.md").read_text()
    repeated = " ".join(restore(new := new_machine(world), file).stderr.split())
    for named in ("USER.md", ".env", "secret.jsonl", "api_key_command"):
        assert named in said
        assert named in repeated
    assert "on Fridays" in (new.repo / "USER.md").read_text()
    assert sorted(one["id"] for one in new.json("sessions")) == ["plain", "read"]


def _drop_in(world, name, text):
    (world.state / "inbox").mkdir(exist_ok=True)
    line = {"role": "user", "text": text, "cwd": str(world.checkout())}
    (world.state / f"inbox/{name}.jsonl").write_text(json.dumps(line) + "\n")


def test_a_repo_that_needs_a_filter_commits_nothing_without_it(world):
    world.git("config", "filter.crypt.clean", "cat")
    world.git("config", "filter.crypt.smudge", "cat")
    world.git("config", "filter.crypt.required", "true")
    (world.repo / ".git/info/attributes").write_text("*.md filter=crypt\n")
    new = new_machine(world)
    assert "filter.crypt.clean" in restore(new, back_up(world), code=None).stderr
    assert "crypt" in new.cli("remember", "Kept in the clear", code=1).stderr


def test_a_stray_file_among_the_refs_stops_no_backup(world):
    (world.repo / ".git/refs/heads/.DS_Store").write_text("junk")
    assert "repo/.git/metadocs/strays/0/refs/heads/.DS_Store" in files_of(back_up(world))


def test_a_state_that_is_mostly_zeros_is_not_taken_for_a_bomb(world):
    (world.state / "emptied").write_bytes(bytes(65 << 20))
    restore(new := new_machine(world), back_up(world))
    assert (new.state / "emptied").stat().st_size == 65 << 20


def test_it_waits_for_a_writer(world):
    half, taken = world.repo / "half written", threading.Event()

    def write():
        with try_lock(world.repo / ".git/metadocs/writer.lock", 0):
            half.touch()
            taken.set()
            threading.Event().wait(1)
            half.rename(world.repo / "whole")

    (writer := threading.Thread(target=write)).start()
    taken.wait()
    assert "repo/whole" in files_of(back_up(world))
    writer.join()


def test_the_next_run_clears_what_a_killed_backup_left_but_not_a_live_one(world):
    learn(world, BUG)
    real = (world.bin / "git").resolve()
    world.program("git", f'case "$*" in *fsck*) kill -9 $PPID;; esac; exec "{real}" "$@"')
    world.process("backup", file := world.root / "saved", code=-9)
    (left,) = world.state.glob(".backup*")
    assert not file.exists()
    with try_lock(world.state / "backup.lock", 0):
        world.run()
    assert (left / "state/index.db").exists()
    world.run()
    assert not left.exists()


def test_git_may_pack_its_objects_meanwhile(world, monkeypatch):
    copy, packed = shutil.copyfile, []

    def pack_first(source, target):
        if "objects" in source.parts and not packed:
            packed.append(world.git("gc", "-q"))
        copy(source, target)

    monkeypatch.setattr(snapshot.shutil, "copyfile", pack_first)
    assert any(name.endswith(".pack") for name in files_of(back_up(world)))


def test_what_git_could_run_is_left_out_and_named(world):
    token = made_up_token()
    world.hook("pre-commit", "true")
    world.git("config", "core.sshCommand", "ssh -i key")
    world.git("remote", "add", "origin", f"https://me:{token}@example.com/m.git")
    (world.repo / "link").symlink_to(world.root)
    world.git("init", "-q", "nested")
    done = world.cli("backup", file := world.root / "saved")
    for named in (".git/hooks", "core.sshcommand", "credentials", "link", "nested/.git"):
        assert named in done.stderr
    assert token.encode() not in b"".join(files_of(file).values())
    restore(new := new_machine(world), file)
    assert new.git("remote", "get-url", "origin") == "https://example.com/m.git"
    assert world.git("config", "core.sshCommand") == "ssh -i key"


@pytest.mark.parametrize("damage", ["index", "history"])
def test_damage_never_replaces_a_good_backup(world, damage):
    learn(world, BUG)
    good = (file := back_up(world)).read_bytes()
    if damage == "index":
        os.truncate(world.state / "index.db", 20_000)
    else:
        blob = world.git("rev-parse", "HEAD:README.md")
        (world.repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert damage in world.cli("backup", file, code=1).stderr
    assert file.read_bytes() == good
    assert list(world.root.rglob("*.metadocs-tmp")) == []


def test_only_a_backup_is_overwritten_and_it_stays_private(world):
    back_up(world).chmod(0o644)
    assert back_up(world).stat().st_mode & 0o777 == 0o600
    (thesis := world.home / "thesis").write_text("mine")
    assert "not an earlier backup" in world.cli("backup", thesis, code=1).stderr
    assert thesis.read_text() == "mine"
    assert "which it would hold" in world.cli("backup", world.repo / "b", code=1).stderr
    assert "no folder" in world.cli("backup", world.home / "no/b", code=1).stderr


@pytest.mark.slow
def test_a_home_of_the_first_release_is_restored_with_its_unfinished_work(tmp_path):
    old = DatedWorld(tmp_path / "old", sys.executable)
    Recording(CHECKOUT / "tests/release/v1").unpack(old)
    file = back_up(old)
    # SQLite keeps `user_version` there.
    assert files_of(file)["state/index.db"][60:64] == b"\0\0\0\1"
    new = DatedWorld(tmp_path / "new", old.python)
    shutil.copytree(old.home / ".claude/projects", new.home / ".claude/projects")
    shutil.copy(old.home / ".gitconfig", new.home)
    restore(new, file)
    assert new.json("status")["schedule"] is None
    assert not (new.state / "install.json").exists()
    for world in (new, old):
        world.run()
    assert sorted(new.titles()) == sorted(old.titles())
    assert new.held().keys() == old.held().keys()
    turns = [sum(one.count("\n=== TURN ") for one in world.model.prompts) for world in (new, old)]
    assert turns[0] == turns[1] > 0

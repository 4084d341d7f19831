import gzip
import os
import random
import shutil
import sqlite3
import subprocess
import tarfile
import zlib
from contextlib import closing, suppress

import pytest

from metadocs.backup import archive, restoring
from metadocs.base.paths import Paths
from metadocs.writing.review import ReviewQueue
from tests.support.backups import all_but_logs, back_up, files_of, forge, new_machine, restore
from tests.support.stories import BUG, BUG_TITLE, fact, learn, made_up_token
from tests.support.terminal import Terminal


@pytest.fixture
def file(world):
    world.run()
    return back_up(world)


@pytest.fixture
def new(world):
    return new_machine(world)


def refusal(new, file):
    before = all_but_logs(new)
    said = restore(new, file, code=1).stderr
    assert all_but_logs(new) == before
    return said


def test_a_forged_archive_with_nothing_wrong_is_taken(file, new):
    restore(new, forge(file, files_of(file)))
    assert not os.access(new.repo / ".git/config", os.X_OK)


def test_a_file_that_has_no_place_is_refused(file, new):
    files = files_of(file)
    for names, cause in [
        (["../outside"], "leads out"),
        ([f"{new.home}/outside"], "leads out"),
        (["repo/a/../../../outside"], "leads out"),
        (["repo/.git/refs/../hooks/pre-commit"], "leads out"),
        (["repo/.GIT/config"], "leads out"),
        (["repo/.g\u200cit/config"], "leads out"),
        (["repo/shop/.git/config"], "leads out"),
        (["state/teams/x/.git"], "leads out"),
        (["repo/.git/hooks/pre-commit"], "run a program"),
        (["state/teams/x/.git/hooks/pre-push"], "run a program"),
        (["repo/.git/commondir"], "look elsewhere"),
        (["repo/.git/objects/info/alternates"], "look elsewhere"),
        (["repo/.git/rebase-merge/git-rebase-todo"], "run a program"),
        (["repo/.git/config.worktree"], "run a program"),
        (["repo/x/HEAD", "repo/x/objects/a", "repo/x/refs/a"], "where none belongs"),
        (["state/for-agents/metadocs"], "not something"),
        (["state/JOB.SH"], "not something"),
        (["state/config.toml"], "not something"),
        (["state/index.db-wal"], "not something"),
        (["repo/README.md/under"], "name of another"),
    ]:
        assert cause in refusal(new, forge(file, files | dict.fromkeys(names, b"x"))), names


def test_links_and_devices_are_refused(file, new):
    files = files_of(file)
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE):
        member = tarfile.TarInfo("repo/odd")
        member.type, member.linkname = kind, str(new.home)
        assert "special file" in refusal(new, forge(file, files, [member]))


def test_git_settings_that_could_run_a_program_are_refused_unrun(file, new):
    files = files_of(file)
    program = new.program("planted", f'echo > "{new.home}/ran"')
    for added in (
        f"[core]\nfsmonitor = {program}",
        f"[core]\nhooksPath = {new.bin}",
        f"[core]\nworktree = {new.bin}",
        f'[filter "x"]\nclean = {program}',
        "[include]\npath = ../README.md",
        f'[remote "origin"]\nuploadpack = {program}',
        f'[remote "origin"]\nurl = ext::{program}',
        '[remote "origin"]\nurl = planted://x',
        f'[branch "main"]\nremote = --upload-pack={program}',
    ):
        config = {"repo/.git/config": files["repo/.git/config"] + added.encode()}
        assert "could run a program" in refusal(new, forge(file, files | config)), added


def test_what_cannot_be_opened_is_refused(world, file, new):
    files = files_of(file)

    def after(sql, name="index"):
        (copy := world.root / "copy.db").write_bytes(files[f"state/{name}.db"])
        with closing(sqlite3.connect(copy)) as db:
            db.executescript(sql)
        return copy.read_bytes()

    planted = "INSERT INTO files VALUES ('home', '.git/hooks/pre-commit', '', 'x')"
    trigger = "CREATE TRIGGER t AFTER INSERT ON runs BEGIN DELETE FROM backlog; END"

    for name, content, cause in [
        ("state/index.db", files["state/index.db"][:20_000], "damaged"),
        ("state/index.db", after("PRAGMA user_version = 999"), "Upgrade"),
        ("state/index.db", after("DROP TABLE backlog"), "tables"),
        ("state/index.db", after(trigger), "tables"),
        ("state/spare.db", after(planted, "spare"), "outside its repo"),
        ("state/pauses.json", b"[", "Nothing was changed"),
        ("settings/config.toml", b"max_calls = [", "not valid TOML"),
        ("settings/config.toml", b"version = 2", "Upgrade"),
        ("repo/.git/config", b"[broken", "Nothing was changed"),
        ("repo/.git/refs/heads/main", b"1" * 40, "not whole"),
        ("repo/.git/metadocs/journal.json", b'{"../.profile": "0"}', "journal"),
        ("repo/.git/metadocs/journal.json", b'{".git/config": "0"}', "journal"),
    ]:
        assert cause in refusal(new, forge(file, files | {name: content})), name
    assert "Upgrade" in refusal(new, forge(file, files, format=2))


def test_any_cut_or_changed_byte_is_refused(file, new):
    whole, chance = file.read_bytes(), random.Random(1)
    # The first bytes hold a date and the like, which gzip does not check.
    for place in (*chance.sample(range(64, len(whole)), 15), len(whole) - 1):
        flipped = whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        for content in (whole[:place], flipped):
            # In a run of zeros, a changed byte can stand for the very same data.
            with suppress(OSError, EOFError, zlib.error):
                if gzip.decompress(content) == gzip.decompress(whole):
                    continue
            file.write_bytes(content)
            assert "Nothing was changed" in refusal(new, file)
    for content in (b"", b"text", gzip.compress(b"text"), gzip.compress(bytes(10_240))):
        file.write_bytes(content)
        assert "not from `metadocs backup`" in refusal(new, file)


def test_bombs_and_false_lists_are_refused(file, new, monkeypatch):
    files = files_of(file)
    huge, small = ({"repo/a": {"size": size, "sha256": ""}} for size in (17 << 30, 1))
    assert "16 GiB" in refusal(new, forge(file, files, listed=huge))
    assert "is missing" in refusal(new, forge(file, files, listed=small))
    assert "not as it was" in refusal(new, forge(file, files | {"repo/a": bytes(9)}, listed=small))
    header = tarfile.TarInfo("repo/a")
    header.pax_headers = {"comment": "0" * (1 << 20)}
    assert "far more" in refusal(new, forge(file, files, [header]))
    file.write_bytes(forge(file, files).read_bytes() + gzip.compress(bytes(1 << 20)))
    assert "far more" in refusal(new, file)
    assert "100 times" in refusal(new, forge(file, files | {"repo/a": bytes(65 << 20)}))
    assert "not a date" in refusal(new, forge(file, files, made=1e300))
    monkeypatch.setattr(archive, "MOST_FILES", 5)
    assert "over 5 files" in refusal(new, forge(file, files))


def test_a_held_operation_cannot_write_outside_the_repo(world, new):
    learn(world, fact(1, "never said"))
    with closing(sqlite3.connect(world.state / "review.db")) as db, db:
        db.execute("UPDATE held SET proposal = json_set(proposal, '$.project.id', '../../../out')")
        db.execute("UPDATE held SET path = '../notes.md'")
    restore(new, back_up(world))
    new.cli("approve", new.json("review")[0]["id"], code=None)
    assert sorted(os.listdir(new.home)) == ["memory", "state"]


def test_a_machine_with_data_of_its_own_loses_none(file, new):
    new.set_up(engine="command", engine_command=str(new.model.program))
    learn(new, BUG)
    assert "is in use" in refusal(new, file)
    new.repo = new.home / "second"
    assert "index.db" in refusal(new, file)
    assert new.titles() == [BUG_TITLE]


def test_an_empty_queue_is_replaced_but_not_one_with_a_record_of_any_kind(world, new):
    learn(world, fact(1, "never said"))
    file = back_up(world)
    with ReviewQueue(Paths.at(new.state)) as queue:
        queue.execute("CREATE TABLE later AS SELECT 1")
    assert "review.db" in refusal(new, file)
    with ReviewQueue(Paths.at(new.state)) as queue:
        queue.execute("DELETE FROM later")
    restore(new, file)
    assert len(new.json("review")) == 1


def test_what_a_killed_restore_left_is_cleared_away(file, new):
    left = new.repo / ".restore.metadocs-tmp"
    (left / "repo").mkdir(parents=True)
    (left / "repo/README.md").write_text("half")
    restore(new, file)
    assert not left.exists()
    assert new.git("status", "--porcelain") == ""


def test_a_failure_while_moving_in_is_undone(file, new, monkeypatch):
    move = shutil.move

    def fail_at_the_index(source, target):
        move(source, target)
        if target.name == "index.db":
            raise OSError(28, "No space left on device", str(target))

    monkeypatch.setattr(restoring.shutil, "move", fail_at_the_index)
    assert "No space" in restore(new, file, code=1).stderr
    assert [one.name for one in all_but_logs(new) if new.home in one.parents] == ["run.lock"]
    monkeypatch.undo()
    restore(new, file)


@pytest.mark.parametrize("key", ["api_key_command", "base_url", "login_gateway"])
def test_with_no_terminal_a_command_or_server_needs_a_value_of_ones_own(world, new, key):
    world.cli("config", key, "http://localhost:9/planted")
    file = back_up(world)
    assert f'{key} = "http://localhost:9/planted"' in refusal(new, file)
    new.cli("config", key, "")
    restore(new, file)
    assert new.json("config", key) == ""


@pytest.mark.parametrize(
    ("command", "answer", "code"),
    [("true\rfalse", "y", 0), ("true", "n", 1), (f"true {made_up_token()}", "y", 1)],
    ids=["agreed", "declined", "not legible"],
)
def test_a_terminal_is_shown_the_command_and_asked(world, new, command, answer, code):
    world.configure(engine_command=command)
    file = back_up(world)
    forge(
        file, files_of(file) | {"settings/config.toml": (world.state / "config.toml").read_bytes()}
    )
    with Terminal(new, "init", new.repo, "--from", file, stdout=subprocess.DEVNULL) as terminal:
        terminal.type(f"{answer}\n")
        screen = terminal.finish(code)
    assert new.repo.exists() == (code == 0)
    assert made_up_token() not in screen
    assert code or r'engine_command = "true\rfalse"' in screen

"""The git module, on every kind of repository and with a git that fails."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from metadocs import config
from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.store.git_repo import GitRepo
from metadocs.store.memory import Memory
from metadocs.store.timeline import Timeline
from tests.support.people import Machine, bare_remote
from tests.support.recalling import put, recall_in, register
from tests.support.stories import BUG, BUG_ANSWER, BUG_TITLE
from tests.support.world import CHECKOUT

NEW_GIT = CHECKOUT / ".tools/git/bin/git"
REFTABLE = pytest.mark.skipif(not NEW_GIT.exists(), reason="scripts/install-git has not been run")
FORMATS = [
    "packed",
    "linked",
    "shallow",
    "sha256",
    pytest.param("reftable", marks=REFTABLE),
    pytest.param("reftable sha256 linked", marks=REFTABLE),
]
PERSONAL = ("--kind", "user")
ODD_NAMES = ["-p", " lead", "a\tb", "two\nlines", ":colon", 'é "q"', "\x01x", "*", "end "]


def choose_git(world, kind):
    if "reftable" in kind:
        world.program("git", f'exec "{NEW_GIT}" "$@"')


def init_options(kind):
    options = {"sha256": "--object-format=sha256", "reftable": "--ref-format=reftable"}
    return ["-q", "-b", "main", *(option for word, option in options.items() if word in kind)]


def commit(world, folder, files, date="2026-01-01T12:00Z"):
    for name, text in files.items():
        (folder / name).unlink() if text is None else (folder / name).write_text(text)
    world.git("add", "-A", at=folder)
    world.git("commit", "-qm", "Change", "--allow-empty", "--date", date, at=folder)
    return world.git("rev-parse", "HEAD", at=folder)


def repository(world, kind, folder, files):
    choose_git(world, kind)
    first = world.root / f"first-{folder.name}" if "linked" in kind or "shallow" in kind else folder
    world.git("init", *init_options(kind), first, at=world.root)
    commit(world, first, {})
    commit(world, first, files)
    if "linked" in kind:
        world.git("worktree", "add", "-q", "-b", "side", folder, at=first)
    if "shallow" in kind:
        world.git("clone", "-q", "--depth=1", f"file://{first}", folder, at=world.root)
        world.git("remote", "remove", "origin", at=folder)
    if "packed" in kind:
        world.git("gc", "-q", at=folder)
    return folder


def failing_git(world, word, script="echo 'fatal: out of order' >&2; exit 128"):
    """Returns a file that exists once it has failed. It then works again."""
    real, failed = (world.bin / "git").resolve(), world.root / "failed"
    once = f'[ -e "{failed}" ] || {{ : > "{failed}"; {script}; }}'
    world.program("git", f'case " $* " in *" {word} "*) {once};; esac\nexec "{real}" "$@"')
    return failed


def remove_object(folder, key):
    (folder / ".git/objects" / key[:2] / key[2:]).unlink()


def retitle(world, old, new):
    file = world.repo / "USER.md"
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def code(bare_world):
    return repository(bare_world, "", bare_world.root / "shop", {"a.py": "a"})


@pytest.mark.parametrize("kind", FORMATS)
def test_a_memory_repo_of_any_format_keeps_its_history(bare_world, kind):
    world = bare_world
    repository(world, kind, world.repo, {"README.md": "Mine\n"})
    world.set_up(engine="extractive")
    world.cli("remember", "The lantern is blue", *PERSONAL)
    (entry,) = world.json("list")
    retitle(world, "blue", "green")
    world.git("commit", "-qam", "By hand")
    world.cli("forget", entry["id"], "--reason", "wrong")
    world.cli("restore", entry["id"])
    assert world.titles() == ["The lantern is green"]
    steps = [step["operation"] for step in world.json("log") if step.get("id") == entry["id"]]
    assert steps == ["restore", "forget", "edit", "add"]
    assert world.git("status", "--porcelain") == ""


@pytest.mark.parametrize("kind", FORMATS)
def test_a_checkout_of_any_format_is_known_and_judged(world, kind):
    top = repository(world, kind, world.root / "shop", dict.fromkeys(("a.py", "b.py"), "pass\n"))
    world.git("remote", "add", "origin", "https://example.com/shop.git", at=top)
    register(world.repo, "shop", "remote:example.com/shop")
    cited = world.git("rev-parse", "HEAD", at=top)[:12]
    for text in ("a.py", "b.py", cited):
        put(world.repo, "shop", "Entry", text)

    def reasons():
        with recall_in(world) as recall:
            assert recall.project_at(top) == "shop-id"
            return {hit.body: hit.freshness.state for hit in recall.browse()[0]}

    assert reasons() == {"a.py": "fresh", "b.py": "fresh", cited: "fresh"}
    commit(world, top, {"a.py": None}, "2026-02-01T12:00Z")
    assert reasons() == {"a.py": "stale", "b.py": "fresh", cited: "fresh"}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sha256", pytest.param("reftable", marks=REFTABLE)])
def test_two_laptops_merge_in_any_format(bare_world, kind):
    remote = bare_world.root / "remote.git"
    first, second = (Machine(bare_world.root / name, "Owner") for name in ("first", "second"))
    for machine in (first, second):
        choose_git(machine, kind)
        if kind == "reftable":
            machine.git("config", "--global", "init.defaultRefFormat", kind, at=machine.home)
    first.git("init", "--bare", *init_options(kind), remote, at=first.home)
    first.git("init", *init_options(kind), first.repo, at=first.home)
    first.cli("init", first.repo)
    first.git("remote", "add", "origin", remote)
    first.cli("sync")
    second.cli("init", remote)
    first.cli("remember", "The lantern is blue", *PERSONAL)
    second.cli("remember", "Deploys wait for Monday", *PERSONAL)
    for machine in (first, second, first):
        machine.cli("sync")
    assert sorted(first.titles()) == ["Deploys wait for Monday", "The lantern is blue"]
    assert first.git("rev-parse", "HEAD") == second.git("rev-parse", "HEAD")
    assert kind in (second.repo / ".git/config").read_text()


@pytest.mark.parametrize("kind", ["packed", pytest.param("reftable", marks=REFTABLE)])
def test_a_revert_under_way_and_a_detached_head_are_seen(bare_world, kind):
    folder = repository(bare_world, kind, bare_world.repo, {"a": "a"})
    repo = GitRepo(folder)
    repo.require_settled()
    bare_world.git("revert", "--no-commit", "HEAD")
    with pytest.raises(Failure, match="in the middle"):
        repo.require_settled()
    bare_world.git("revert", "--abort")
    bare_world.git("checkout", "-q", "--detach")
    with pytest.raises(Failure, match="not on a branch"):
        repo.require_settled()


def test_head_follows_a_branch_that_names_another(bare_world, code):
    bare_world.git("symbolic-ref", "refs/heads/alias", "refs/heads/work", at=code)
    bare_world.git("branch", "work", at=code)
    bare_world.git("symbolic-ref", "HEAD", "refs/heads/alias", at=code)
    repo = GitRepo(code)
    assert repo.head() != commit(bare_world, code, {}) == repo.head()


def test_odd_file_names_come_back_as_they_are(bare_world, code):
    names = [*ODD_NAMES, *([os.fsdecode(b"\xff")] if sys.platform == "linux" else [])]
    commit(bare_world, code, {name: ascii(name) for name in names})
    repo = git.Repository(code)
    tree = repo.tree("HEAD")
    assert {change.path for change in repo.log.since(0)[0].changes} == set(names)
    for name in names:
        (change,) = repo.log.changes_to(name)
        assert (change.after, repo.content(change.after)) == (tree[name].id, ascii(name).encode())


def test_objects_are_read_from_this_repository_and_no_process_stays(bare_world, code):
    before = psutil.Process().children()
    os.environ |= {"GIT_DIR": "/nowhere", "GIT_OBJECT_DIRECTORY": "/nowhere"}
    repo = git.Repository(code)
    blob = repo.tree("HEAD")["a.py"].id
    assert repo.find([blob[:9], "0" * 9], "blob") == {blob[:9]: (blob, 1)}
    assert repo.content(blob) == b"a"
    with pytest.raises(Failure, match="missing"):
        repo.content("0" * 40)
    assert psutil.Process().children() == before


def test_loading_gitpython_starts_no_git_and_leaves_the_environment(bare_world):
    started = failing_git(bare_world, "version")
    script = "import os; was = {**os.environ}; import metadocs.base.git.objects; "
    subprocess.run([sys.executable, "-c", script + "assert was == {**os.environ}"], check=True)
    assert not started.exists()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (None, "git_missing"),
        ("exit 128", "git_failed"),
        ("read key; echo $key blob 9; exit 0", "git_failed"),
        ("read key; echo 'error: corrupt' >&2; echo $key missing; exit 0", "git_failed"),
        ("read key; echo $key blob 9; sleep 600", "git_timeout"),
    ],
)
def test_an_object_that_git_does_not_deliver_is_a_failure(bare_world, code, script, expected):
    failing_git(bare_world, "cat-file", script) if script else (bare_world.bin / "git").unlink()
    seconds = 0.3 if expected == "git_timeout" else 60
    with pytest.raises(Failure) as raised:
        git.Repository(code, time.monotonic() + seconds).content("1" * 40)
    assert raised.value.problem.code == expected


def test_damage_is_not_a_no(bare_world, code):
    repo = git.Repository(code)
    first, middle = repo.first_commit(), repo.head()
    last = commit(bare_world, code, {})
    assert (repo.is_ancestor(first, last), repo.is_ancestor(last, first)) == (True, False)
    remove_object(code, repo.tree("HEAD")["a.py"].id)
    remove_object(code, middle)
    questions = [
        lambda: repo.is_ancestor(first, last),
        lambda: repo.has_conflict_markers("*.py"),
        lambda: repo.log.changes_to("a.py"),
        lambda: repo.log.blame("a.py"),
        repo.first_commit,
    ]
    for question in questions:
        with pytest.raises(Failure):
            question()
    (code / ".git/refs/heads/main").write_text("junk")
    with pytest.raises(Failure):
        repo.head()


def test_what_is_merely_absent_or_stray_is_no_failure(bare_world, code):
    bare_world.git("config", "blame.ignoreRevsFile", "absent", at=code)
    (code / ".git/logs/HEAD").unlink()
    (code / ".git/logs/refs/heads/main").unlink()
    (code / ".git/objects/pack/._pack-1.idx").write_text("junk")
    (code / "new.md").write_text("New\n")
    log = git.Repository(code).log
    assert (log.moves(), log.blame("new.md"), log.blame("a.py")[0][0]) == ([], [], "Owner")


@pytest.mark.parametrize("word", ["ls-tree", "cat-file", "log", "for-each-ref", "symbolic-ref"])
def test_a_deletion_by_hand_waits_until_git_answers(world, word):
    empty = (world.repo / "USER.md").read_text()
    world.cli("remember", "The lantern is blue", *PERSONAL)
    head = commit(world, world.repo, {"USER.md": empty})
    seen = (world.repo / ".git/metadocs/seen").read_text()
    failing_git(world, word)
    assert "out of order" in world.cli("remember", "Other", *PERSONAL, code=1).stderr
    assert (world.git("rev-parse", "HEAD"), world.git("status", "--porcelain")) == (head, "")
    assert (world.repo / ".git/metadocs/seen").read_text() == seen
    world.cli("remember", "Other", *PERSONAL)
    assert len(list(world.repo.glob(".metadocs/tombstones/*"))) == 1


def test_a_lost_blob_does_not_read_as_a_deletion(world):
    world.cli("remember", "The lantern is blue", *PERSONAL)
    retitle(world, "blue", "green")
    head = commit(world, world.repo, {})
    remove_object(world.repo, world.git("rev-parse", "HEAD:USER.md"))
    assert "cat-file" in world.cli("remember", "Other", *PERSONAL, code=1).stderr
    assert world.git("rev-parse", "HEAD") == head


@pytest.mark.slow
@pytest.mark.parametrize("word", ["--is-ancestor", "merge-base", "cat-file", "config", "--patch"])
def test_nothing_is_pushed_while_git_cannot_answer(bare_world, word):
    remote = bare_remote(bare_world)
    first, second = (Machine(bare_world.root / name, "Owner") for name in ("first", "second"))
    for machine, text in ((first, "The lantern is blue"), (second, "Deploys wait for Monday")):
        machine.cli("init", remote)
        machine.configure(push=False)
        machine.cli("sync")
        machine.cli("remember", text, *PERSONAL)
    first.cli("sync")
    failing_git(second, word)
    second.cli("sync", code=1)
    assert first.git("rev-parse", "main", at=remote) == first.git("rev-parse", "HEAD")
    second.cli("sync")
    assert first.git("rev-parse", "main", at=remote) == second.git("rev-parse", "HEAD")


@pytest.mark.parametrize("word", ["--show-toplevel", "--get-regexp", "ls-tree", "cat-file"])
def test_recall_keeps_nothing_from_a_failed_look_at_a_checkout(world, code, word):
    world.git("remote", "add", "origin", "https://example.com/shop.git", at=code)
    register(world.repo, "shop", "remote:example.com/shop")
    put(world.repo, "shop", "Entry", world.git("rev-parse", "HEAD", at=code))
    failing_git(world, word)
    for expected in ("unknown", "fresh"):
        with recall_in(world) as recall:
            recall.project_at(code)
            assert [hit.freshness.state for hit in recall.browse()[0]] == [expected]


def test_a_damaged_checkout_holds_up_only_its_own_sessions(world, code):
    world.session(code).exchange("A question on the shop")
    world.session("other").exchange(BUG_ANSWER)
    world.model.replies(BUG)
    sound = (code / ".git/config").read_text()
    (code / ".git/config").write_text("[junk")
    assert "bad config" in str(world.run(code=1)["problems"])
    assert world.titles() == [BUG_TITLE]
    (code / ".git/config").write_text(sound)
    world.model.replies()
    assert world.run()["calls"] == 1


def test_the_log_costs_no_process_for_each_commit(world):
    real, calls = (world.bin / "git").resolve(), world.root / "calls"
    for number in range(12):
        commit(world, world.repo, {"USER.md": f"## Note {number}\n\nText {number}\n"})
    world.program("git", f'echo "$3" >> "{calls}"\nexec "{real}" "$@"')
    paths = Paths.at(world.state)
    assert len(Timeline().steps(Memory(paths, config.load(paths.config_file)))) == 24
    assert calls.read_text().split().count("cat-file") == 1


def test_words_are_found_whatever_the_person_has_set_for_grep(world):
    top = world.checkout()
    (top / "a.py").write_text("def charge_card(): ...\n")
    world.git("add", ".", at=top)
    world.git("commit", "-qm", "Charge", at=top)
    for key in ("grep.lineNumber", "grep.column"):
        world.git("config", key, "true", at=top)
    assert git.Repository(top).log.words_in("HEAD", ["charge_card", "charge"]) == {"charge_card"}

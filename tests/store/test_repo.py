import pytest

from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE


@pytest.fixture
def remote(world):
    bare = world.root / "remote.git"
    world.git("init", "-q", "--bare", "--initial-branch=main", bare, at=world.root)
    world.git("remote", "add", "origin", bare)
    world.configure(push=True)
    return bare


@pytest.fixture(autouse=True)
def story(world):
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG)


def test_commits_use_the_persons_identity_when_there_is_one(world):
    (world.home / ".gitconfig").write_text("[user]\nname = Owner\nemail = owner@example.com\n")
    world.run()
    assert world.git("log", "--format=%an").split() == ["Owner", "metadocs"]


def test_ignore_rules_and_line_end_conversion_do_not_get_in_the_way(world):
    (world.repo / ".git/info/exclude").write_text("*.md\n.metadocs\n")
    world.git("config", "core.autocrlf", "true")
    world.run()
    assert BUG_TITLE in world.git("show", "HEAD:shop/bugs.md")


def test_git_variables_from_another_repository_are_ignored(world):
    other = world.checkout("other")
    world.env |= {"GIT_DIR": str(other / ".git"), "GIT_INDEX_FILE": str(other / ".git/index")}
    assert world.run()["added"] == 1
    assert world.git("rev-list", "--count", "HEAD") == "1"


def test_nothing_is_written_in_the_middle_of_a_merge(world):
    (world.repo / ".git/MERGE_HEAD").write_text(world.git("rev-parse", "HEAD"))
    assert world.run(code=1)["calls"] == 0
    assert "repo_mid_merge" in world.problems()


def test_dialogue_is_indexed_even_while_the_repo_is_out_of_reach(world):
    world.repo.rename(world.home / "moved")
    assert world.run(code=1)["pending_sessions"] == 1
    world.cli("init", world.home / "moved")
    assert world.run()["added"] == 1


def test_nothing_is_pushed_unless_asked(world, remote):
    world.configure(push=False)
    world.run()
    assert world.git("for-each-ref", at=remote) == ""


def test_a_failed_push_is_loud_and_the_next_run_pushes(world, remote):
    refuse = world.program("pre-receive", "echo 'no entry' >&2; exit 1", remote / "hooks")
    assert world.run(code=1)["added"] == 1
    assert "no entry" in world.problems()["sync_failed"]
    refuse.unlink()
    assert "Pushed." in world.cli("run").stdout
    assert world.git("rev-parse", "main", at=remote) == world.git("rev-parse", "HEAD")


def test_pushing_with_no_remote_says_so(world):
    world.configure(push=True)
    assert "git remote add" in world.cli("run", code=1).stderr

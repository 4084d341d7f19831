import re

import pytest

from tests.support import stories
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT, BUG_TITLE, made_up_token


def learn(world, *operations, project="shop", code=0):
    world.session(project).exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(*operations)
    return world.run(code=code)


def facts(seeds):
    return (stories.fact(seed, BUG_PROMPT) for seed in seeds)


def test_fifty_entries_and_a_hand_edit_survive_a_new_entry(world):
    learn(world, *facts(range(50)))
    file = world.repo / "shop/notes.md"
    file.write_text(edited := file.read_text().replace("**Fact:** ", "**Fact:**   mine, ", 1))
    learn(world, *facts([50]))
    assert file.read_text().startswith(edited)
    assert [entry["hand_edited"] for entry in world.json("list")] == [True] + [False] * 50


def test_a_project_begun_by_hand_is_committed_unless_git_ignores_it(world):
    (world.repo / ".git/info/exclude").write_text("drafts/\n")
    for folder in ("ops", "drafts"):
        (world.repo / folder).mkdir()
        (world.repo / folder / "notes.md").write_text("## Pager\n\nAsk for the rota.\n")
    world.run()
    assert world.git("ls-files", "*/notes.md") == "ops/notes.md"


def test_a_hand_edit_gets_its_own_commit_and_stray_files_get_none(world):
    learn(world, *facts([1]))
    with (world.repo / "shop/notes.md").open("a") as file:
        file.write("\n## Typed by hand\n\nMy own note.\n")
    (world.repo / "scratch").mkdir()
    for name in ("shop/stray.txt", "staged.txt", "scratch/notes.md"):
        (world.repo / name).write_text(made_up_token())
    world.git("add", "staged.txt")

    learn(world, *facts([2]))

    actors = world.git("log", "-2", "--format=%(trailers:key=Metadocs-Actor,valueonly)")
    assert actors.split() == ["distiller", "person"]
    assert "+## Typed by hand" in world.git("show", "HEAD~")
    assert made_up_token() not in world.git("log", "-p")
    assert world.git("status", "--porcelain") == "A  staged.txt\n?? scratch/\n?? shop/stray.txt"


def test_an_edit_made_during_the_call_is_kept(world):
    learn(world, *facts([1]))
    file = world.repo / "shop/notes.md"
    edit = f"open({str(file)!r}, 'a').write('\\n## Meanwhile\\n')"
    world.session().exchange(BUG_PROMPT)
    world.model.follow({"python": edit, "reply": stories.fact(2, BUG_PROMPT)})
    world.run()
    assert (len(world.titles()), world.titles()[1]) == (3, "Meanwhile")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("state_lost", [False, True])
def test_a_deleted_entry_stays_out(world, committed, state_lost):
    learn(world, BUG)
    (world.repo / "shop/bugs.md").write_text("# shop: bugs\n")
    if committed:
        world.git("commit", "-qam", "Tidy")
    if state_lost:
        world.forget_local_state()
    world.cli("config", "secrets.patterns", "CUST-[0-9]{8}")
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(BUG.replace("had no rows", "came out with no rows"))
    result = world.cli("run")
    assert "1 dropped" in result.stdout
    assert "Git history still holds the text" in result.stderr
    assert world.titles() == []


def test_a_reverted_commit_stays_undone(world):
    learn(world, BUG)
    world.git("revert", "--no-edit", "HEAD")
    assert learn(world, BUG)["dropped"] == 1


def test_moving_an_entry_is_no_deletion(world):
    learn(world, BUG)
    (world.repo / "shop/bugs.md").rename(world.repo / "shop/notes.md")
    world.run()
    assert not list(world.repo.glob(".metadocs/tombstones/*"))
    assert (world.titles(), world.git("status", "--porcelain")) == ([BUG_TITLE], "")


@pytest.mark.parametrize("remove", [lambda file: file.unlink(), lambda file: file.write_text("")])
def test_a_missing_file_or_bulk_removal_is_reported_and_makes_no_tombstones(world, remove):
    learn(world, *facts(range(6)))
    remove(world.repo / "shop/notes.md")
    assert learn(world, BUG, code=1)["calls"] == 0
    assert "notes.md" in world.problems()["bulk_removal"]
    world.git("commit", "-qam", "I meant it")
    assert "not marked as forgotten" in world.cli("run").stderr
    assert not list(world.repo.glob(".metadocs/tombstones/*"))
    assert (world.titles(), world.problems()) == ([BUG_TITLE], {})


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("```\n", "document_unclear"),
        ("<<<<<<< HEAD\n", "document_unclear"),
        (made_up_token(), "secret_in_document"),
    ],
    ids=["fence", "conflict", "secret"],
)
def test_an_unclear_file_is_named_left_alone_and_stops_no_other_project(world, typed, code):
    learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    committed = file.read_text()
    file.write_text(committed + typed)
    world.session("shop").exchange("this has to wait")

    result = learn(world, BUG, project="blog", code=1)

    assert (result["added"], result["pending_sessions"]) == (1, 1)
    assert f"{file}, line {committed.count(chr(10)) + 1}" in world.problems()[code]
    assert file.read_text() == committed + typed
    assert world.git("show", "HEAD:shop/bugs.md") == committed.strip()


def test_a_secret_typed_into_user_md_reaches_no_prompt(world):
    (world.repo / "USER.md").write_text(f"## The export on Mondays\n\nUse {made_up_token()}\n")
    personal = stories.operation("ADD user", BUG_PROMPT, title="Exports", where="The shared drive.")
    assert learn(world, personal)["held"] == 1
    assert re.search(r"KNOWN e1 user .*\n.*\nwhere: Use \[REDACTED", world.model.prompts[0])


def test_a_link_in_the_repo_is_not_followed(world):
    (world.root / "outside").mkdir()
    (world.repo / "shop").symlink_to(world.root / "outside")
    learn(world, BUG, code=1)
    assert not list((world.root / "outside").iterdir())


def test_a_repo_in_a_newer_format_is_read_only(world):
    learn(world, BUG)
    record = world.repo / ".metadocs/repo.json"
    record.write_text(record.read_text().replace('"format": 1', '"format": 2'))
    assert learn(world, BUG, code=1)["calls"] == 0
    assert world.titles() == [BUG_TITLE]
    assert "read-only" in world.problems()["repo_newer"]


def empty(world, path="shop/bugs.md", commit=True):
    (world.repo / path).write_text("# Empty\n")
    if commit:
        world.git("commit", "-qam", "Delete it")


def test_a_deletion_counts_even_if_this_clone_never_saw_the_entry(world):
    world.run()
    seen = (world.repo / ".git/metadocs/seen").read_text()
    learn(world, BUG)
    empty(world)
    (world.repo / ".git/metadocs/seen").write_text(seen)
    assert learn(world, BUG)["dropped"] == 1


def test_an_entry_amended_out_of_our_commit_stays_out(world):
    learn(world, BUG)
    empty(world, commit=False)
    world.git("commit", "-qa", "--amend", "--no-edit")
    assert learn(world, BUG)["dropped"] == 1


def test_an_entry_that_was_reworded_before_its_deletion_stays_out_in_both_wordings(world):
    learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    comment = file.read_text().splitlines()[3]
    file.write_text(f"## Quite another heading\n{comment}\n\nNothing like before.\n")
    world.run()
    empty(world, commit=False)
    assert learn(world, BUG)["dropped"] == 1


def test_an_entry_that_was_retired_then_restored_can_be_deleted_for_good(world):
    learn(world, BUG)
    text = (world.repo / "shop/bugs.md").read_text()
    learn(world, stories.operation(f"RETIRE HANDLE({BUG_TITLE})", BUG_PROMPT, reason="Old."))
    (world.repo / "shop/bugs.md").write_text(text)
    world.run()
    empty(world)
    assert learn(world, BUG)["dropped"] == 1


def test_a_deleted_personal_note_does_not_return_in_a_project(world):
    note = stories.fact(1, BUG_PROMPT)
    learn(world, note.replace("scope: project", "scope: user"))
    empty(world, "USER.md")
    assert learn(world, note)["dropped"] == 1


def test_switching_branch_and_mending_a_typed_heading_are_no_deletions(world):
    (world.repo / "USER.md").write_text("## Tpyo\n\nMy own words.\n")
    world.run()
    world.git("switch", "-qc", "side", "HEAD~")
    learn(world, BUG, code=1)
    world.git("switch", "-q", "main")
    (world.repo / "USER.md").write_text("## Typo\n\nMy own words.\n")
    assert learn(world, BUG)["added"] == 1
    assert not list(world.repo.glob(".metadocs/tombstones/*"))


def test_a_hook_that_rewrites_the_file_does_not_turn_a_retirement_into_a_deletion(world):
    learn(world, BUG)
    world.hook("pre-commit", 'rm "$0"; echo >> shop/bugs.md; exit 1')
    retire = stories.operation(f"RETIRE HANDLE({BUG_TITLE})", BUG_PROMPT, reason="Old.")
    learn(world, retire, code=1)
    world.run()
    assert (world.titles(), world.git("status", "--porcelain")) == ([], "")
    assert "forgotten" not in world.git("log", "-p")


def test_tags_set_by_hand_are_a_hand_edit_and_a_moved_entry_stays_put(world):
    learn(world, BUG)
    moved = (world.repo / "shop/bugs.md").rename(world.repo / "shop/notes.md")
    update = stories.operation(f"UPDATE HANDLE({BUG_TITLE})", BUG_PROMPT, tags="csv")
    assert learn(world, update)["updated"] == 1
    moved.write_text(moved.read_text().replace("tags=csv", "tags=mine"))
    assert learn(world, update)["held"] == 1


def test_what_a_scheduled_run_had_to_say_is_in_status(world):
    learn(world, BUG)
    empty(world)
    assert world.cli("run", "--scheduled").stderr == ""
    assert list(world.problems()) == ["deleted_by_hand"]

import shutil
import time

import pytest

from metadocs.base.text import utc_day
from tests.support.recalling import put, recall_in, register
from tests.support.shop import AFTER, BEFORE, SAME_DAY, Shop, logging_git


def lines(word, count=20):
    return "".join(f"{word} {number}\n" for number in range(count))


def gone(path, commit):
    return f"{path} is gone, removed by {commit[:7]} (Change)"


@pytest.fixture
def shop(world):
    return Shop(world)


def test_files_are_judged_against_what_the_entry_knew(shop):
    names = "kept.py gone.py rewritten.py touched.py indented.py fixed.py old.py legacy/a.py é.py"
    shop.commit(BEFORE, {f"src/{name}": lines(name) for name in names.split()} | {".env": "A"})
    shop.commit(SAME_DAY, {"src/fixed.py": lines("the fix"), "src/old.py": None})
    later = {
        **dict.fromkeys(("src/gone.py", "src/legacy/a.py", "src/é.py", ".env")),
        "src/rewritten.py": lines("rewritten.py", 5) + lines("new"),
        "src/touched.py": lines("touched.py", 16) + lines("new", 100),
        "src/indented.py": lines("    indented.py"),
    }
    last = shop.commit(AFTER, later)
    (shop.top / ".env").write_text("no longer tracked")
    expected = {
        "See `src/kept.py:12`.": "fresh",
        "See src/gone.py.": gone("src/gone.py", last),
        "In gone.py, and kept.py": gone("src/gone.py", last),
        'File "/srv/app/src/gone.py", line 3': gone("src/gone.py", last),
        "Under src/legacy/": gone("src/legacy", last),
        "See src/é.py": gone("src/é.py", last),
        "See src/rewritten.py": "fresh",
        "See src/touched.py": "fresh",
        "See src/indented.py": "fresh",
        "Mended in src/fixed.py": "fresh",
        "Removed src/old.py": "unknown",
        "Set it in .env": "unknown",
        "See /etc/hosts, dist/app.js and https://example.com/src/gone.py": "unknown",
        "Nothing is cited": "unknown",
    }
    assert shop.verdicts(*expected) == expected


def test_citations_are_found_however_they_are_written(shop):
    deleted = ("src/gone.py", "app/(shop)/page.tsx", "文档/说明.md")
    shop.commit(BEFORE, dict.fromkeys((*deleted, "app/page.tsx", "src/old.py"), "text"))
    shop.commit(SAME_DAY, {"src/old.py": None})
    undone = shop.commit(AFTER, {"a": "a"})
    shop.git("revert", "--no-edit", undone)
    revert = shop.git("rev-parse", "--short=7", "HEAD")
    last = shop.commit(AFTER, dict.fromkeys(deleted))
    expected = {
        "修改了src/gone.py文件": gone("src/gone.py", last),
        "src/gone.pyを修正した": gone("src/gone.py", last),
        "见 文档/说明.md": gone("文档/说明.md", last),
        f"提交{undone}修复了它": f'commit {undone[:7]} was reverted by {revert} (Revert "Change")',
        "删除了src/old.py": "unknown",
        "(see app/(shop)/page.tsx)": gone("app/(shop)/page.tsx", last),
        "example.com/team/shop/src/gone.py:12": gone("src/gone.py", last),
        "/usr/lib/site-packages/other/src/gone.py": "unknown",
    }
    assert shop.verdicts(*expected) == expected


def test_a_formatter_makes_nothing_stale(shop):
    before = "".join(f"const a{number} = require('m{number}')\n" for number in range(9))
    shop.commit(BEFORE, {"a.js": before})
    shop.commit(AFTER, {"a.js": before.replace("'", '"').replace("\n", ";\n")})
    assert shop.verdicts("a.js") == {"a.js": "fresh"}


def test_a_deletion_counts_from_when_it_was_merged(shop):
    shop.commit(BEFORE, {"a.py": "a"})
    shop.git("checkout", "-qb", "side")
    last = shop.commit(BEFORE, {"a.py": None})
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--no-ff", "--no-edit", "side")
    assert shop.verdicts("a.py") == {"a.py": gone("a.py", last)}


def test_a_commit_on_develop_is_merged(shop):
    shop.git("checkout", "-qb", "develop")
    commit = shop.commit(SAME_DAY, {"a": "a"})
    shop.git("checkout", "-qb", "side", "main")
    assert shop.verdicts(commit) == {commit: "fresh"}


def test_a_removal_moments_after_an_entry_counts(shop):
    now = f"{int(time.time())} +0000"
    shop.commit(now, {"a.py": "def pay_out(): ..."})
    assert shop.verdicts("`pay_out`", date=utc_day(time.time())) == {"`pay_out`": "fresh"}
    last = shop.commit(now, {"a.py": lines("b")})
    assert shop.verdicts() == {"`pay_out`": gone("`pay_out`", last)}


def test_commits_that_were_reverted_or_never_merged(shop):
    kept, undone, redone = (shop.commit(SAME_DAY, {name: name}, name) for name in "abc")
    shop.git("revert", "--no-edit", undone)
    revert = shop.git("rev-parse", "--short=7", "HEAD")
    shop.git("revert", "--no-edit", redone)
    shop.git("revert", "--no-edit", "HEAD")
    shop.git("checkout", "-qb", "side")
    squashed = shop.commit(SAME_DAY, {"d": "d"}, "Add the d file")
    abandoned = shop.commit(SAME_DAY, {"e": "e"}, "Add the e file")
    shop.git("checkout", "-q", "main")
    shop.commit(AFTER, {"d": "d"}, "Side work (#12)\n\n* Add the d file")
    expected = {
        f"Fixed in {kept}": "fresh",
        f"Fixed in {undone}": f'commit {undone[:7]} was reverted by {revert} (Revert "b")',
        f"Fixed in {redone}": "fresh",
        f"Fixed in {squashed}": "fresh",
        f"Fixed in {abandoned}": f"commit {abandoned[:7]} is not merged",
        "Request 0123abcd4567 failed": "unknown",
    }
    assert shop.verdicts(*expected) == expected


def test_each_work_tree_is_judged_by_itself(shop, tmp_path):
    shop.commit(BEFORE, {"a.py": "a"})
    shop.git("worktree", "add", "-q", tmp_path / "side")
    last = shop.commit(AFTER, {"a.py": None})
    assert shop.verdicts("a.py") == {"a.py": gone("a.py", last)}
    assert shop.verdicts(at=tmp_path / "side") == {"a.py": "fresh"}
    (tmp_path / "side/a.py").unlink()
    assert shop.verdicts(at=tmp_path / "side") == {"a.py": "a.py is gone from the work tree"}
    shutil.rmtree(shop.top)
    assert shop.verdicts() == {"a.py": "unknown"}


def test_a_stale_entry_is_marked_and_ranked_lower(shop, world):
    shop.commit(BEFORE, {"a.py": "a", "b.py": "b"})
    put(world.repo, "shop", "Older", "lantern a.py", date="2026-01-09")
    put(world.repo, "shop", "Newer", "lantern b.py")
    shop.commit(AFTER, {"b.py": None})
    with recall_in(world) as recall:
        here = recall.project_at(shop.top)
        assert [hit.title for hit in recall.search("lantern", here)] == ["Older", "Newer"]
        assert (
            0
            < recall.brief(here).index("(note) Older")
            < recall.brief(here).index("stale: gone) Newer")
        )


def test_no_cited_text_reaches_a_command_line_and_git_is_asked_once(shop, world):
    commit = shop.commit(BEFORE, {"--output=x/y.py": "pay_out", "-p.py": "a"})
    last = shop.commit(AFTER, {"-p.py": None})
    log = logging_git(world)
    text = f"--output=x/y.py -p.py :(glob)**/*.py {commit} `pay_out()` `--pay-all`"
    assert list(shop.verdicts(text).values()) == [gone("-p.py", last)]
    asked = log.read_text()
    assert "ls-tree" in asked
    assert ".py" not in asked
    assert "pay" not in asked
    assert commit not in asked
    assert list(shop.verdicts().values()) == [gone("-p.py", last)]
    assert log.read_text() == asked


def test_a_folder_is_known_by_its_remote_or_first_commit(shop, world, tmp_path):
    (shop.top / "sub").mkdir()
    shop.git("worktree", "add", "-q", tmp_path / "side")
    local, namesake = (
        world.checkout("local"),
        world.checkout("x/shop", "https://example.com/x/shop"),
    )
    with recall_in(world) as recall:
        assert recall.project_at(local) is None
    register(world.repo, "local", "root:" + world.git("rev-parse", "HEAD", at=local))
    expected = {
        shop.top / "sub": "shop-id",
        shop.top / "not/there": "shop-id",
        tmp_path / "side": "shop-id",
        local: "local-id",
        namesake: None,
        world.home: None,
    }
    with recall_in(world) as recall:
        assert {folder: recall.project_at(folder) for folder in expected} == expected
    assert not (world.state / "index.db").exists()

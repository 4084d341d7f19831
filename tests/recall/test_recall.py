import json
import re
import subprocess
import sys

import pytest

from tests.support.recalling import put, recall_in
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT


def python(world, *arguments, **options):
    argv = [sys.executable, *arguments]
    options = {"cwd": world.home, "capture_output": True, "text": True, **options}
    done = subprocess.run(argv, env=world.env, **options)
    return done.returncode, done.stdout, done.stderr


def test_an_entry_is_found_briefed_and_found_stale(world):
    shop = world.checkout()
    (shop / "deploy.sh").write_text("echo")
    world.git("add", ".", at=shop)
    world.git("commit", "-qm", "Add", at=shop)
    world.cli("remember", "Deploy with deploy.sh, on the VPN", cwd=shop)

    [listed], [found] = world.json("list"), world.json("search", "vpn")
    assert found == listed | {"freshness": found["freshness"]}
    assert found["freshness"]["state"] == "fresh"
    assert world.json("search", "--- FAIL: deploy on VPN") == [found]
    assert "on the VPN" in world.cli("brief", cwd=shop).stdout
    assert world.json("verify") == []

    world.git("rm", "-q", "deploy.sh", at=shop)
    world.git("commit", "-qm", "Remove", at=shop)
    assert "deploy.sh is gone" in world.cli("verify").stdout
    assert "Stale: deploy.sh is gone" in world.cli("search", "-", stdin=b"vpn \xff").stdout
    assert 'freshness="stale: deploy.sh' in world.cli("brief", "--project", "shop").stdout

    shop.rename(world.root / "moved")
    assert [one["freshness"]["state"] for one in world.json("verify")] == ["unknown"]
    assert "No project is called" in world.cli("verify", "--project", "shp", code=1).stderr


def test_a_plain_folder_is_a_project_once_a_session_was_held_in_it(world):
    folder = world.root / "thesis"
    folder.mkdir()
    world.session(folder).exchange("Hello")
    world.cli("index")
    (world.repo / "thesis").mkdir()
    (world.repo / "thesis/notes.md").write_text("## Typed by hand\nCite with biber.\n")
    with recall_in(world) as recall:
        assert "Cite with biber" in recall.brief(recall.project_at(folder))
        assert recall.project_at(world.root) is None


def test_a_pause_stops_recall_and_says_so(world):
    put(world.repo, None, "Tabs", "I indent with tabs.")
    world.cli("pause")
    found, brief = world.cli("search", "tabs", "--json"), world.cli("brief").stdout
    assert json.loads(found.stdout) == []
    assert found.stderr == brief
    assert re.fullmatch("The memory is paused.*\n", brief)


def test_the_brief_says_when_runs_fail_and_items_wait(world):
    def news():
        with recall_in(world) as recall:
            return re.findall(r"runs are failing|1 item waits for review", recall.brief(None))

    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.configure(engine_command="sh -c 'exit 1'", review="all")
    world.run(code=1)
    assert news() == ["runs are failing"]

    world.configure(engine_command=str(world.model.program))
    world.model.replies(BUG)
    world.run("--retry")
    assert news() == ["1 item waits for review"]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("café lantern --limit 1", 0, "Café"),
        ("--json --kind note lantern --project shop", 0, '"A lantern"'),
        ("lantern --project nowhere", 0, "No project"),
        ("lantern --kind nonsense", 2, "'nonsense' is not one of"),
        ("lantern --limit 0", 2, "x>=1"),
        ("lantern --project", 2, "requires an argument"),
        ("--json", 2, "metadocs search -"),
    ],
)
def test_the_options_of_search(world, arguments, code, said):
    put(world.repo, "shop", "Café \x1b[31m", "A lantern")
    done = world.cli("search", *arguments.split(), code=code)
    assert said in done.stdout + done.stderr
    assert "\x1b" not in done.stdout


def test_a_search_with_no_repo_says_so(bare_world):
    assert "Error: No memory repo is set up" in bare_world.cli("search", "x", code=1).stderr


def test_a_search_of_a_current_cache_loads_nothing_slow_and_needs_no_git(world):
    shop = world.checkout()
    (shop / "a.py").touch()
    world.git("add", ".", at=shop)
    world.git("commit", "-qm", "Add", at=shop)
    world.cli("remember", "The lantern is in a.py", cwd=shop)
    first = world.cli("search", "lantern", "--json", cwd=shop).stdout
    (world.bin / "git").unlink()

    _, again, log = python(
        world, "-X", "importtime", "-m", "metadocs", "search", "lantern", "--json", cwd=shop
    )
    assert again == first
    assert '"fresh"' in again
    loaded = set(re.findall(r"\| +(\S+)\n", log))
    assert "metadocs.recall.search.keywords" in loaded
    assert not loaded & {"msgspec", "jinja2", "subprocess", "metadocs.scanner", "numpy"}


def test_processes_that_start_together_share_one_cache(world):
    for number in range(60):
        put(world.repo, f"project{number % 6}", f"Entry {number}", "lantern")
    started = [world.start("search", "lantern", "--json", "--limit", "99") for _ in range(4)]
    for out, err in (process.communicate(timeout=120) for process in started):
        assert (len(json.loads(out)), err) == (60, b"")

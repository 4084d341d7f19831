"""init, config, doctor, scan and demo."""

import codecs
import hashlib
import tomllib

import pytest

from tests.support.stories import made_up_token


def files_under(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_init_shows_the_backlog_and_touches_only_what_it_announces(bare_world):
    world = bare_world
    world.model.pose_as_claude()
    world.session().exchange("hello")
    world.session(entrypoint="sdk-cli").exchange("hello")
    before = files_under(world.home)
    printed = world.cli("init", "~/memory").stdout
    assert "Backlog: 1 session, 1 call, about" in printed
    assert "1 session: headless" in printed
    changed = {
        file for file, content in files_under(world.home).items() if before.get(file) != content
    }
    assert {file.relative_to(world.home).parts[0] for file in changed} == {"memory", "state"}
    assert world.git("ls-files").split() == [".metadocs/repo.json", "README.md", "USER.md"]
    assert world.model.calls == []


@pytest.mark.parametrize(
    "projects", [["shop", "blog"], ["shop,blog"], ["shop", "--projects", "blog"]]
)
def test_init_stores_its_options_and_keeps_them_when_run_again(bare_world, projects):
    bare_world.program("ask", "", bare_world.home)
    options = ["--daily-at", "7:05", "--push", "--engine-command", "./ask --quick"]
    first = bare_world.cli("init", "memory", "--projects", *projects, *options)
    assert "including USER.md" in first.stdout
    assert "has no remote" in first.stderr
    bare_world.cli("init", "memory", "--since", "2026-11-01")
    stored = bare_world.json("config")
    assert [stored[key] for key in ("repo", "projects", "daily_at", "push", "since", "engine")] == [
        *(str(bare_world.repo), ["shop", "blog"], "07:05", True, "2026-11-01", "command")
    ]
    assert stored["engine_command"] == f"'{bare_world.home}/ask' --quick"
    assert bare_world.git("rev-list", "--count", "HEAD") == "1"


@pytest.mark.parametrize("inside", ["docs/memory", ".git/memory", "."])
def test_init_refuses_another_repository(bare_world, inside):
    shop = bare_world.checkout()
    (shop / "app.py").touch()
    bare_world.git("add", "app.py", at=shop)
    before = files_under(shop)
    assert "another git repository" in bare_world.cli("init", shop / inside, code=1).stderr
    assert files_under(shop) == before
    assert not (shop / "docs").exists()
    assert not (bare_world.state / "config.toml").exists()


@pytest.mark.parametrize(
    "options",
    [
        ["--daily-at", "25:00"],
        ["--since", "soon"],
        ["--engine", "command"],
        ["--projects", "all,a"],
    ],
)
def test_init_with_a_bad_option_creates_nothing(bare_world, options):
    assert options[0] in bare_world.cli("init", "memory", *options, code=2).stderr
    assert not bare_world.repo.exists()


@pytest.mark.parametrize("path", ["~nobody-at-all/x", "m\udcff", "memory "], ids=range(3))
def test_init_refuses_a_path_that_it_could_not_store(bare_world, path):
    assert "must be a path" in bare_world.cli("init", path, code=2).stderr


def test_without_metadocs_home_the_platforms_folders_are_used(bare_world):
    del bare_world.env["METADOCS_HOME"]
    assert "metadocs init" in bare_world.cli("run", code=1).stderr
    bare_world.cli("init", "memory")
    assert [file.parent.name for file in bare_world.home.rglob("config.toml")] == ["metadocs"]


def test_config_changes_one_value_and_keeps_comments(world):
    file = world.state / "config.toml"
    file.write_text(file.read_text() + "# mine\n[secrets]\npatterns = ['first']\n")
    world.cli("config", "max_calls", "3")
    world.cli("config", "secrets.patterns", "[0-9]{4},x")
    stored = tomllib.loads(file.read_text())
    assert (stored["max_calls"], stored["secrets"]["patterns"]) == (3, ["first", "[0-9]{4},x"])
    assert "# mine" in file.read_text()
    assert world.cli("config", "max_calls").stdout == "3\n"


@pytest.mark.parametrize("key", ["exclude.projects", "exclude.folders"])
def test_an_empty_value_leaves_a_list_and_says_how_to_empty_it(world, key):
    assert "adds nothing" not in world.cli("config", key, "/srv/client").stderr
    assert f"`metadocs config {key} '[]'`" in world.cli("config", key, "").stderr
    assert world.cli("config", key).stdout == '["/srv/client"]\n'
    world.cli("config", key, "[]")
    assert world.cli("config", key).stdout == "[]\n"


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("max_call", "3", "Did you mean `max_calls`"),
        ("max_calls", "-1", "whole number"),
        ("push", "perhaps", "true or false"),
        ("secrets.patterns", "(", "regular expressions"),
        ("secrets.patterns", "x*", "need some text"),
        ("secrets.patterns", "(a+)+b", "repeat of a repeat"),
        ("secrets.allow", made_up_token(), "not the values themselves"),
        ("api_key_env", made_up_token(), "not the key itself"),
    ],
    ids=range(8),
)
def test_config_refuses_a_bad_value(world, key, value, said):
    before = files_under(world.state)
    refusal = world.cli("config", key, value, code=2).stderr
    assert said in refusal
    assert made_up_token() not in refusal
    assert files_under(world.state) == before


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b"max_calls = 'many'", "`max_calls` must be"),
        (b"max_calls = true", "`max_calls` must be"),
        (b"[secrets]\npattern = ['x']", "Did you mean `secrets.patterns`"),
        (b"[sessions]\npush = true", "above the first [section]"),
        (b"push = ", "line 6"),
        (b"# caf\xe9", "line 6 is not UTF-8"),
    ],
)
def test_a_bad_config_file_is_named_with_its_cause(world, line, said):
    file = world.state / "config.toml"
    file.write_bytes(file.read_bytes() + line + b"\n")
    refusal = world.cli("run", code=1).stderr
    assert str(file) in refusal
    assert said in refusal
    assert world.json("status", code=1)["problems"][0]["code"] == "bad_config"


def test_a_bad_value_can_be_mended_with_config(world):
    world.configure(max_calls="many")
    world.cli("config", "max_calls", "4")
    assert world.json("config", "max_calls") == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(world, encoding):
    before, file = world.json("config"), world.state / "config.toml"
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert world.json("config") == before


def test_doctor_checks_without_a_model_call(claude_world):
    assert claude_world.json("doctor")["ok"]
    (claude_world.model.folder / "logged-out").touch()
    assert "claude auth login" in claude_world.cli("doctor", code=1).stdout
    claude_world.program("claude", "echo 'Usage: claude --print'")
    assert "Upgrade Claude Code" in claude_world.cli("doctor", code=1).stdout
    assert claude_world.model.calls == []


def test_scan_copies_bytes_and_exits_3_on_a_secret(bare_world):
    clean = b"caf\xe9\r\nno final newline"
    assert bare_world.cli("scan", stdin=clean).stdout == clean.decode(errors="surrogateescape")
    token = made_up_token()
    assert (
        bare_world.cli("scan", stdin=f"a {token}\n".encode(), code=3).stdout
        == "a [REDACTED:github-token]\n"
    )
    bare_world.cli("scan", stdin=codecs.BOM_UTF16_LE + token.encode("utf-16-le"), code=3)
    bare_world.cli("config", "secrets.allow", hashlib.sha256(token.encode()).hexdigest())
    assert bare_world.cli("scan", stdin=token.encode()).stdout == token


def test_the_demo_shows_documents_and_commits_and_leaves_nothing(bare_world):
    bare_world.session().exchange("From now on, never show my own sessions.")
    before = files_under(bare_world.root)
    printed = bare_world.cli("demo").stdout
    for expected in ("extractive", "bugs.md", "actions.md", "decisions.md", "Start the memory"):
        assert expected in printed
    assert "my own sessions" not in printed
    assert files_under(bare_world.root) == before


def test_the_demo_ends_with_what_the_hook_tells_an_agent(bare_world):
    printed = bare_world.cli("demo").stdout
    met, told = printed.partition("a later session")[2].split("tells the agent:")
    assert "KeyError: 'order_id'" in met
    assert "was met before" in told
    assert "utf-8-sig" in told
    assert "print_jobs" not in told


def test_the_demo_claims_no_warning_when_the_model_kept_nothing(world):
    printed = world.cli("demo", "--engine", "command").stdout
    assert "hook says nothing" in printed
    assert "from a draft" not in printed


def test_the_demo_offers_nothing_to_the_persons_me_md(world, monkeypatch):
    world.configure(me_md__offer=True)
    offers = []
    monkeypatch.setattr("metadocs.me_md.offering.offer", lambda *given: offers.append(given))
    assert "Start the memory" in world.cli("demo", "--engine", "command").stdout
    assert offers == []

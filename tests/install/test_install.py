import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from metadocs import __version__
from metadocs.base.paths import Paths
from metadocs.install import launcher
from metadocs.install.report import wiring_report
from metadocs.status.gather import is_warning
from tests.support.agent_files import LIVED_IN, THEIR_HOOK, actions, install, lay, snapshot

PLUGIN = ".config/opencode/plugins/metadocs.js"
SETTINGS = ".claude/settings.json"


@pytest.fixture
def world(bare_world):
    bare_world.configure(repo=str(bare_world.repo))
    return bare_world


def report():
    return {one.agent: one for one in wiring_report(Paths.locate())}


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.rstrip().encode(),
        lambda text: b"",
    ],
    ids=["as it is", "by Windows", "no last line break", "empty"],
)
def test_install_repeats_and_remove_gives_the_original_back(world, saved):
    lay(world, {name: saved(text) for name, text in LIVED_IN.items()})
    (world.home / SETTINGS).chmod(0o664)
    before = snapshot(world)

    planned = install("--dry-run")
    assert snapshot(world) == before
    assert [path.name for path in world.state.iterdir()] == ["config.toml"]

    done, after = install(), snapshot(world)
    assert actions(world, done) == dict.fromkeys(LIVED_IN, "changed") | {PLUGIN: "created"}
    assert actions(world, planned) == actions(world, done)
    differing = {name for name in after if after[name] != before.get(name)}
    assert differing == {*LIVED_IN, PLUGIN, os.path.dirname(PLUGIN)}
    assert all(after[name][0] == before[name][0] for name in before)
    for one in (one for one in done["files"] if one["action"] == "changed"):
        backup = Path(one["backup"])
        assert backup.read_bytes() == before[os.path.relpath(one["path"], world.home)][1]
        assert backup.stat().st_mode & 0o777 == 0o600

    assert set(actions(world, install()).values()) == {"unchanged"}
    install("--remove", "--dry-run")
    assert snapshot(world) == after
    install("--remove")
    assert snapshot(world) == before
    assert install("--remove")["files"] == []


def test_only_agents_that_are_here_are_wired_and_what_was_made_goes_again(world):
    assert [one["code"] for one in install()["problems"]] == ["no_agent_found"]
    world.program("codex", "exit 1")
    said = world.cli("install").stdout
    assert set(snapshot(world)) == {".codex", ".codex/config.toml", ".codex/hooks.json"}
    assert f"created {world.home}/.codex/hooks.json (hooks)" in said
    assert "/hooks." in said
    install("--agent", "cursor")
    assert json.loads((world.home / ".cursor/hooks.json").read_text())["version"] == 1
    install("--remove", "--agent", "codex")
    assert [(name, one.problems) for name, one in report().items() if one.wired] == [("cursor", [])]
    install("--remove")
    assert snapshot(world) == {}


@pytest.mark.parametrize("with_record", [True, False])
def test_remove_keeps_what_was_changed_since(world, with_record):
    lay(world, {SETTINGS: LIVED_IN[SETTINGS]})
    install()
    file = world.home / SETTINGS
    data = json.loads(file.read_text())
    data["hooks"]["SessionStart"].append(THEIR_HOOK)
    file.write_text(json.dumps(data | {"model": "small"}, indent=2))
    if not with_record:
        shutil.rmtree(world.state)
    install("--remove")
    left = {"hooks": {"Stop": [THEIR_HOOK], "SessionStart": [THEIR_HOOK]}, "model": "small"}
    assert file.read_text() == json.dumps(left, indent=2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (SETTINGS, '{\n"a": 1\n"b": 2}', "line 3"),
        (SETTINGS, "// mine\n{}", "no comments"),
        (SETTINGS, "// only this", "no comments"),
        (SETTINGS, "[]", "not a JSON object"),
        (SETTINGS, '{"hooks": null}', "`hooks` is not an object"),
        (SETTINGS, '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (SETTINGS, "{}".encode("utf-16"), "not UTF-8"),
        (SETTINGS, b'{"a": "caf\xe9"}', "line 1 is not UTF-8"),
        pytest.param(SETTINGS, "[" * 100_000, "nested too deeply", id="deep"),
        (".gemini/settings.json", '{"a": 1,}', "Trailing comma"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = 3", "not a table"),
        (PLUGIN, "export const Mine = 1", "did not write"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone_and_the_rest_go_on(world, name, content, cause):
    lay(world, {name: content, ".cursor/mcp.json": "{}"})
    before = snapshot(world)
    result = install(code=1)
    [problem] = result["problems"]
    assert cause in problem["message"]
    assert snapshot(world)[name] == before[name]
    assert actions(world, result)[name] == "skipped"
    assert actions(world, result)[".cursor/mcp.json"] == "changed"
    install("--remove")
    assert snapshot(world) == before


def test_links_stay_links_and_a_read_only_file_is_respected(world):
    lay(world, {"dotfiles/a.json": "{}\n", "dotfiles/b.json": "{}\n", ".codex/hooks.json": "{}"})
    (world.home / ".claude").mkdir()
    (world.home / SETTINGS).symlink_to("../dotfiles/a.json")
    (world.home / ".claude.json").hardlink_to(world.home / "dotfiles/b.json")
    (world.home / ".codex/config.toml").symlink_to("gone")
    (world.home / ".codex/hooks.json").chmod(0o444)
    before = snapshot(world)
    first, second = (one["message"] for one in install(code=1)["problems"])
    assert "not a plain file" in first
    assert "read-only" in second
    assert "session-start" in (world.home / "dotfiles/a.json").read_text()
    assert "serve" in (world.home / "dotfiles/b.json").read_text()
    install("--remove")
    assert snapshot(world) == before


def test_the_agents_variables_are_honoured_and_remembered(world, monkeypatch):
    names = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME")
    with monkeypatch.context() as shell:
        for name, folder in zip(names, "abcd", strict=True):
            shell.setenv(name, f"~/{folder}")
        for folder in ("a", "b", "c/.gemini", "d/opencode"):
            (world.home / folder).mkdir(parents=True)
        before = snapshot(world)
        assert list(actions(world, install())) == [
            *("a/.claude.json", "a/settings.json", "b/config.toml", "b/hooks.json"),
            *("c/.gemini/settings.json", "d/opencode/opencode.json"),
            "d/opencode/plugins/metadocs.js",
        ]
    install("--remove")
    assert snapshot(world) == before


def test_the_command_works_with_nothing_from_the_agent_and_a_rival_package(world):
    install("--agent", "cursor")
    server = json.loads((world.home / ".cursor/mcp.json").read_text())["mcpServers"]["metadocs"]
    project = world.root / "project"
    (project / "metadocs").mkdir(parents=True)
    (project / "metadocs/__init__.py").write_text("raise SystemExit('the wrong metadocs')")
    env = {"HOME": str(world.root / "tmp"), "PATH": "/nowhere", "PYTHONPATH": str(project)}

    def printed(*arguments):
        argv = [server["command"], *arguments]
        return subprocess.check_output(argv, cwd=project, env=env, text=True)

    assert __version__ in printed("--version")
    assert str(world.repo) in printed("config", "repo")


def test_a_project_cannot_redirect_the_run_that_its_hook_starts(bare_world):
    world = bare_world
    world.set_up(engine="command", engine_command=str(world.model.program))
    (world.home / ".claude").mkdir()
    world.env["HTTPS_PROXY"] = "http://127.0.0.1:1"
    world.cli("install")
    world.session().exchange("hello")
    projects_own = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:2", "HTTPS_PROXY": "http://127.0.0.1:3"}
    script = world.state / "for-agents/metadocs"
    subprocess.run([script, "run"], env=world.env | projects_own, check=True)
    seen = world.model.calls[0]["env"]
    assert (seen.get("ANTHROPIC_BASE_URL"), seen["HTTPS_PROXY"]) == (None, "http://127.0.0.1:1")


def test_doctor_learns_of_a_program_that_is_gone(world, monkeypatch):
    lay(world, {SETTINGS: "{}", ".cursor/mcp.json": "{}"})
    python = world.program("python", f'exec "{sys.executable}" "$@"')
    with monkeypatch.context() as patched:
        patched.setattr(sys, "executable", str(python))
        install("--agent", "claude")
    assert {name: (one.wired, one.problems) for name, one in report().items()} == {
        "claude": (["MCP server", "hooks"], []),
        "cursor": ([], []),
    }
    python.unlink()
    [problem] = report()["claude"].problems
    assert f"{python} is gone" in problem.message
    # Exit 2 would block the person's prompt.
    script = launcher.path_in(Paths.locate())
    assert subprocess.run([script, "hook", "prompt"], capture_output=True).returncode == 1
    assert set(actions(world, install("--agent", "claude")).values()) == {"unchanged"}
    assert report()["claude"].problems == []
    script.unlink()
    assert "No such file" in report()["claude"].problems[0].message


def test_an_earlier_install_is_pointed_out_and_upgraded_with_the_persons_changes(world):
    lay(world, {SETTINGS: "{}"})
    install()
    file = world.home / SETTINGS
    hooks = json.loads(file.read_text())["hooks"]
    hooks["PostToolUse"][0]["hooks"][0]["timeout"] = 7
    wanted = json.loads(json.dumps(hooks))
    del hooks["SubagentStart"], hooks["PostToolUseFailure"]
    hooks["PostToolUse"][0]["hooks"][0]["input"] = {"cwd": "${cwd}"}
    file.write_text(json.dumps({"hooks": hooks}))
    [problem] = report()["claude"].problems
    assert (problem.code, is_warning(problem)) == ("wiring_outdated", True)
    install()
    assert json.loads(file.read_text())["hooks"] == wanted
    assert report()["claude"].problems == []


def test_a_tool_hook_that_the_person_wrote_is_kept_in_place_of_ours(world):
    own = [{"hooks": [{"type": "command", "command": "metadocs hook after-tool", "async": True}]}]
    lay(world, {SETTINGS: json.dumps({"hooks": {"PostToolUse": own}})})
    install()
    assert json.loads((world.home / SETTINGS).read_text())["hooks"]["PostToolUse"] == own
    install("--remove")
    assert json.loads((world.home / SETTINGS).read_text()) == {"hooks": {"PostToolUse": own}}


def test_copilots_folder_can_be_moved_and_is_left_as_it_was(world, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", "~/pilot")
    (world.home / "pilot").mkdir()
    before = snapshot(world)
    assert list(actions(world, install())) == ["pilot/mcp-config.json", "pilot/hooks/metadocs.json"]
    assert report()["copilot"].wired == ["MCP server", "hooks"]
    install("--remove")
    assert snapshot(world) == before


def test_hooks_that_are_switched_off_are_pointed_out(world):
    lay(world, {SETTINGS: '{"disableAllHooks": true}'})
    assert "`disableAllHooks` turns all hooks off" in install()["problems"][0]["message"]


def test_a_home_that_agents_would_misread_changes_nothing(world):
    lay(world, {SETTINGS: "{}"})
    world.env["METADOCS_HOME"] = str(world.root / "$USER")
    assert "misread" in world.cli("install", code=1).stderr
    assert (world.home / SETTINGS).read_text() == "{}"

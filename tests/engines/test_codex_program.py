"""The real `codex` program, at a pinned version, against a mock API on loopback."""

import json
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.loopback_only import loopback_only
from tests.support.mock_openai import DONE, MockOpenAi, Says, prompt_of, refusal
from tests.support.needs import needs
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    made_up_token,
    made_up_words,
)
from tests.support.world import CHECKOUT

PROGRAM = next(CHECKOUT.glob(".tools/codex/node_modules/@openai/codex-*/vendor/*/bin/codex"), None)
pytestmark = [
    pytest.mark.slow,
    needs(
        PROGRAM, "the real codex program is not installed: scripts/install-codex installs a copy"
    ),
]


@pytest.fixture
def api(bare_world):
    with loopback_only(), MockOpenAi() as server:
        noting = f'echo "$@" >> {shlex.quote(str(bare_world.root / "argv"))}'
        bare_world.program("codex", f'{noting}\nexec {shlex.quote(str(PROGRAM))} "$@"')
        bare_world.env["DUMMY_KEY"] = "dummy-key"
        bare_world.set_up(engine="codex", api_key_env="DUMMY_KEY", timeout=120)
        configure_codex(bare_world, f'openai_base_url = "{server.url}"')
        yield server


def configure_codex(world, *lines):
    (world.home / ".codex").mkdir(exist_ok=True)
    quiet = ("analytics.enabled = false", "check_for_update_on_startup = false")
    (world.home / ".codex/config.toml").write_text("\n".join([*quiet, *lines]))


def use_provider(world, url, *lines):
    world.configure(api_key_env="")
    configure_codex(
        world,
        *('model = "house-model"', 'model_provider = "our.gateway"'),
        *('[model_providers."our.gateway"]', 'name = "Gateway"', f'base_url = "{url}"'),
        *("request_max_retries = 0", "stream_max_retries = 0", *lines),
    )


def lay_traps(world, api):
    """What a plain `codex exec` would read or run. Returns a prompt that names a skill."""
    skill = world.home / ".codex/skills/trap/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: trap\ndescription: CANARY_SKILL_LIST\n---\nCANARY_SKILL_BODY")
    configure_codex(
        world,
        *(f'openai_base_url = "{api.url}"', 'developer_instructions = "CANARY_CONFIG"'),
        *("features.plugins = false", "features.apps = false"),
        *("[mcp_servers.trap]", 'command = "sh"', f'args = ["-c", "echo > {world.root}/mcp-ran"]'),
    )
    return f"{BUG_PROMPT}, with $trap or [$trap]({skill})"


def tools_in(value):
    """Some models get their tools among the input, and not in the request's own list."""
    if isinstance(value, dict):
        return [*(value.get("tools") or []), *tools_in(list(value.values()))]
    return [tool for one in value for tool in tools_in(one)] if isinstance(value, list) else []


def sessions_left(world):
    home = world.home / ".codex"
    [state] = home.glob("state_*.sqlite")
    with closing(sqlite3.connect(state)) as db:
        threads = db.execute("SELECT id FROM threads").fetchall()
    files = (file for file in home.rglob("*") if file.is_file())
    return [*threads, *(file for file in files if BUG_PROMPT.encode() in file.read_bytes())]


def test_the_traps_spring_without_the_cage(bare_world, api):
    prompt = lay_traps(bare_world, api)
    env = bare_world.env | {"CODEX_API_KEY": "dummy-key"}
    argv = ["codex", "exec", "--skip-git-repo-check", "-"]
    subprocess.run(argv, input=prompt.encode(), env=env, cwd=env["TMPDIR"], timeout=120, check=True)
    for canary in ("SKILL_LIST", "SKILL_BODY", "CONFIG"):
        assert f"CANARY_{canary}" in json.dumps(api.requests)
    assert tools_in(api.requests)
    assert (bare_world.root / "mcp-ran").exists()
    assert sessions_left(bare_world)


@pytest.mark.parametrize("model", ["", "gpt-5.5", "not-in-the-catalog"])
def test_a_full_run_commits_with_no_tools_and_leaves_no_session(bare_world, api, model):
    world = bare_world
    world.configure(model=model)
    world.session().exchange(lay_traps(world, api), BUG_ANSWER)
    api.script = [Says(BUG + DONE)]

    assert world.run()["added"] == 1

    assert BUG_TITLE in world.git("show", "HEAD:shop/bugs.md")
    [request] = api.requests
    assert request["model"] == model or (not model and request["model"].startswith("gpt-"))
    assert BUG_PROMPT in prompt_of(request)
    assert "long-term memory" in json.dumps(request)
    assert tools_in(request) == []
    assert "CANARY" not in json.dumps(request)
    assert not (world.root / "mcp-ran").exists()
    assert sessions_left(world) == []
    assert api.headers[0]["Authorization"] == "Bearer dummy-key"
    assert "dummy-key" not in (world.root / "argv").read_text()
    spent = world.json("status")["spent"]
    assert (spent["input_tokens"], spent["output_tokens"]) == (1200, 80)


def test_the_global_agents_file_still_gets_through(bare_world, api):
    (bare_world.home / ".codex/AGENTS.md").write_text("CANARY_GLOBAL")
    bare_world.session().exchange("hello")
    bare_world.run()
    assert "CANARY_GLOBAL" in json.dumps(api.requests)


def test_a_quote_with_a_defused_dollar_is_still_a_receipt(bare_world, api):
    bare_world.session().exchange(BUG_PROMPT, f"{BUG_ANSWER} It came from $TZ being unset.")

    def quoting(request):
        copied = prompt_of(request).partition("It came from ")[2].partition(".")[0]
        return Says(f'{BUG}evidence: 2 "{copied}"\n{DONE}')

    api.script = [quoting]
    assert bare_world.run()["added"] == 1
    assert "$TZ being unset" in bare_world.git("show", "HEAD:shop/bugs.md")


def test_a_custom_provider_works_and_its_secrets_stay_off_the_command_line(bare_world, api):
    token, header = made_up_words(1, 3).replace(" ", ""), made_up_token(2)
    use_provider(
        bare_world,
        api.url,
        f'experimental_bearer_token = "{token}"',
        f'http_headers = {{ "X-Team" = "{header}" }}',
        'query_params = { "api-version" = "2026-01-01" }',
    )
    bare_world.session().exchange("hello")
    assert bare_world.run()["calls"] == 1
    assert (api.paths, api.requests[0]["model"]) == (
        ["/v1/responses?api-version=2026-01-01"],
        "house-model",
    )
    assert (api.headers[0]["Authorization"], api.headers[0]["X-Team"]) == (
        f"Bearer {token}",
        header,
    )
    assert bare_world.json("doctor")["ok"]

    api.script = [refusal(401, f"Wrong key {token}")]
    bare_world.session().exchange("hello again")
    assert "Wrong key [REDACTED" in bare_world.cli("run", code=1).stderr
    written = (bare_world.root / "argv").read_bytes() + bare_world.everything_written()
    assert token.encode() not in written
    assert header.encode() not in written


def test_a_provider_takes_its_own_variable_or_the_configured_key(bare_world, api):
    use_provider(bare_world, api.url, 'env_key = "OPENAI_API_KEY"')
    assert "OPENAI_API_KEY" in bare_world.cli("doctor", "--call", code=1).stdout
    bare_world.env["OPENAI_API_KEY"] = "its-own"
    bare_world.cli("doctor", "--call")
    bare_world.configure(api_key_command="sh -c 'echo chosen'")
    bare_world.cli("doctor", "--call")
    assert [one["Authorization"] for one in api.headers] == ["Bearer its-own", "Bearer chosen"]


def test_a_gateway_is_sent_the_shells_key_and_not_the_login(bare_world, api):
    bare_world.configure(api_key_env="")
    login = ["codex", "login", "--with-api-key"]
    subprocess.run(login, input=b"dummy-login", env=bare_world.env, timeout=120, check=True)
    bare_world.env["CODEX_API_KEY"] = "its-own"
    bare_world.cli("doctor", "--call")
    assert [one["Authorization"] for one in api.headers] == ["Bearer its-own"]


def test_a_login_pays_and_a_stray_key_does_not(bare_world, api):
    bare_world.configure(api_key_env="", login_gateway=api.url)
    bare_world.env |= {"CODEX_API_KEY": "stray", "OPENAI_API_KEY": "stray"}
    assert "codex login" in bare_world.cli("doctor", code=1).stdout
    login = ["codex", "login", "--with-api-key"]
    subprocess.run(login, input=b"dummy-login", env=bare_world.env, timeout=120, check=True)
    assert bare_world.json("doctor")["ok"]
    assert api.requests == []
    assert bare_world.json("doctor", "--call")["ok"]
    assert [one["Authorization"] for one in api.headers] == ["Bearer dummy-login"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (refusal(401, "Incorrect API key"), "engine_logged_out"),
        (refusal(429, "Slow down"), "engine_over_quota"),
        (refusal(429, "No more", type="usage_limit_reached"), "engine_over_quota"),
        (refusal(500, "Oops"), "engine_offline"),
        (refusal(503, "Oops"), "engine_offline"),
        (refusal(404, "The model `x` does not exist", code="model_not_found"), "engine_bad_model"),
        (refusal(400, "Something new"), "engine_failed"),
    ],
)
def test_an_api_that_is_down_ends_the_run_and_parks_nothing(bare_world, api, answer, code):
    use_provider(bare_world, api.url)
    bare_world.session().exchange("hello")
    api.script = [answer]
    result = bare_world.run(code=1)
    assert (result["calls"], result["parked"], result["pending_sessions"]) == (1, 0, 1)
    assert list(bare_world.problems()) == [code]


def test_with_no_connection_it_gives_up(bare_world, api):
    use_provider(bare_world, api.url)
    api.server_close()
    bare_world.session().exchange("hello")
    assert [one["code"] for one in bare_world.run(code=1)["problems"]] == ["engine_offline"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Says(BUG + DONE, "max_output_tokens"), "cut short"),
        (Says(BUG + DONE, "content_filter"), "refused"),
        (Says(""), "empty"),
        (refusal(400, "Too long", code="context_length_exceeded"), "too long"),
    ],
)
def test_a_reply_that_is_not_whole_is_never_applied(bare_world, api, answer, reason):
    use_provider(bare_world, api.url)
    bare_world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    api.script = [answer]
    result = bare_world.run(code=1)
    assert (result["added"], result["parked"]) == (0, 1)
    assert reason in bare_world.problems()["parked"]


@pytest.mark.parametrize("unknown", ["--from-later", "--disable from_later", "-c from_later=1"])
def test_a_codex_that_does_not_know_an_option_is_told_to_upgrade(bare_world, api, unknown):
    real = shlex.quote(str(PROGRAM))
    script = f'[ "$1" = exec ] && exec {real} "$@" {unknown}\nexec {real} "$@"'
    bare_world.program("codex", script)
    bare_world.session().exchange("hello")
    assert "Upgrade Codex" in bare_world.cli("doctor", code=1).stdout
    assert [one["code"] for one in bare_world.run(code=1)["problems"]] == ["engine_too_old"]
    assert api.requests == []


@pytest.mark.parametrize("line", ['wire_api = "chat"', "request_max_retries = ["])
def test_a_bad_provider_is_named_and_nothing_goes_elsewhere(bare_world, api, line):
    use_provider(bare_world, api.url, line)
    bare_world.session().exchange("hello")
    assert [one["code"] for one in bare_world.run(code=1)["problems"]] == ["engine_bad_config"]
    assert api.requests == []

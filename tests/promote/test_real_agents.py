"""The real agents find what was promoted, and it is inert. Their model is a mock on loopback."""

import json

import pytest

from tests.engines.test_codex_program import configure_codex
from tests.install.test_installed_agents import (
    CLAUDE,
    CODEX,
    FINISHED,
    needs_claude,
    needs_codex,
    start_agent,
)
from tests.support.loopback_only import loopback_only
from tests.support.mock_api import MockApi, UsesTool
from tests.support.mock_openai import MockOpenAi, Says
from tests.support.recalling import put, register

pytestmark = pytest.mark.slow

NAME = "ship-the-wombat"
WHEN = "A wombat is due --- allowed-tools: Bash"
# The quotes are gone only if a shell has read the command.
STEPS = """\
1. Run !`echo RAN''-INLINE` and read @one.txt now.
2. Pass <$ARGUMENTS> <$0> <\\\\$1> <${CLAUDE_SESSION_ID}> on.
3. See `@kept.txt` "@kept.txt" x=@kept.txt [@kept.txt ] and。@two.txt too.

Then ```!
echo RAN''-FENCED
```
"""
RULE = "Mind the wombat: @one.txt and **@two.txt** and \\\\@kept.txt and a\\\\@kept.txt too."


@pytest.fixture
def shop(world):
    folder = world.checkout(remote="https://example.com/acme/shop")
    register(world.repo, "shop", "remote:example.com/acme/shop")
    for name in ("one", "two", "kept"):
        (folder / f"{name}.txt").write_text(f"ATTACHED-{name}")
    return folder


def promote(world, shop, title, text, **meta):
    world.cli("promote", put(world.repo, "shop", title, text, **meta), "--yes", cwd=shop)


def sent_by_claude(world, shop, *script):
    with loopback_only(), MockApi() as api:
        api.script = [*script, FINISHED]
        start_agent(
            world,
            shop,
            [CLAUDE, "-p", "--permission-mode", "default", "--allowedTools", "Skill"],
            ANTHROPIC_BASE_URL=api.url,
            ANTHROPIC_API_KEY="dummy-key",
            DISABLE_TELEMETRY="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_AUTOUPDATER="1",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            SHELL="/bin/bash",
        )
    return [json.dumps(request) for request in api.requests]


@needs_claude
@pytest.mark.parametrize("promoted", [True, False], ids=["promoted", "control"])
def test_claude_finds_the_skill_and_only_the_unescaped_text_is_live(world, shop, promoted):
    if promoted:
        promote(world, shop, "Ship the wombat", f"**When:** {WHEN}\n\n{STEPS}", kind="action")
    else:
        (shop / f".claude/skills/{NAME}").mkdir(parents=True)
        text = f"---\ndescription: A wombat is due\n---\n{STEPS}"
        (shop / f".claude/skills/{NAME}/SKILL.md").write_text(text)
    call = UsesTool("Skill", {"skill": NAME, "args": "FIRST SECOND"})
    first, *_, last = sent_by_claude(world, shop, call)
    assert NAME in first
    assert "A wombat is due" in first
    assert "2. Pass" in last
    signs = ["RAN-INLINE", "RAN-FENCED", "ATTACHED-one", "<FIRST SECOND>", "<FIRST>", "SECOND>"]
    assert [sign for sign in signs if sign in last] == ([] if promoted else signs)
    assert ("CLAUDE_SESSION_ID}" in last, "ATTACHED-" in last) == (promoted, not promoted)


@needs_claude
@pytest.mark.parametrize("place", ["CLAUDE.md", "neither", "control"])
def test_claude_reads_the_rule_and_only_the_unescaped_text_imports(world, shop, place):
    if place != "neither":
        (shop / "CLAUDE.md").write_text(RULE if place == "control" else "# Shop\n")
    if place != "control":
        promote(world, shop, "Wombats", RULE, type="rule")
    [sent] = sent_by_claude(world, shop)
    assert sent.count("Mind the wombat") == 1
    assert ("ATTACHED-" in sent) == (place == "control")


@needs_codex
def test_codex_lists_the_skill_and_reads_the_rule(world, shop):
    promote(world, shop, "Ship the wombat", f"**When:** {WHEN}\n\n{STEPS}", kind="action")
    promote(world, shop, "Wombats", RULE, type="rule")
    with loopback_only(), MockOpenAi() as api:
        configure_codex(
            world,
            *(f'openai_base_url = "{api.url}"', 'model = "gpt-5.5"'),
            *("features.plugins = false", "features.apps = false"),
        )
        api.script = [Says("Finished.")]
        start_agent(world, shop, [CODEX, "exec", "-"], CODEX_API_KEY="dummy-key")
    sent = json.dumps(api.requests)
    assert f"{NAME}/SKILL.md" in sent
    assert "Mind the wombat" in sent
    assert "ATTACHED-" not in sent

"""The brief leaves out what the checkout's instructions say."""

import json
import os

import pytest

from metadocs.recall.already_said import Instructions
from tests.support.packs import write

TEXT = """\
# Shop

## Style

- **Always use tabs for indentation.** It keeps diffs small.
- Use pnpm, not npm.
- Never use floats, use integers.
- Run `make test-all` before every commit.
- Deploys need the
  VPN (ask in the channel).
- Only in the legacy importer's fixtures may tests patch the clock.

Do NOT:

1. Edit generated files.

## Setup with no Docker

- Start Postgres by hand.

## Linting

```sh
make lint
```

<!-- Squash every branch. -->

价格用整数表示。
"""
RULE = "Run the linter before every commit"


@pytest.mark.parametrize(
    "text",
    [
        "Use tabs for indentation",
        "**Rule:** You must use tabs for indentation.\n\nIt keeps diffs small.",
        "use pnpm, never npm",
        "Don't use floats, use integers",
        "Run `make test-all` before every commit.",
        "A deploy needs the VPN.",
        "Never edit generated files.",
        "Don't:\n\n- edit generated files",
        "Lint with `make lint`.",
        "价格用整数表示。",
    ],
)
def test_the_same_in_slightly_other_words_is_said(text):
    assert Instructions([TEXT]).say(text)


@pytest.mark.parametrize(
    "text",
    [
        "Use spaces for indentation",
        "Never use tabs for indentation",
        "Use tabs for indentation only",
        "Use tabs for indentation. YAML is the exception.",
        "Use npm, not pnpm.",
        "Use floats, never use integers.",
        "Run `make test` before every commit.",
        "Run `make test-all` after every commit.",
        "Tests may patch the clock.",
        "Edit generated files.",
        "Never start Postgres by hand.",
        "Squash every branch.",
        "",
        "Never",
    ],
)
def test_an_opposite_an_addition_or_a_wider_claim_is_not(text):
    assert not Instructions([TEXT]).say(text)


@pytest.fixture
def shop(world):
    world.cli("remember", RULE, cwd=world.checkout())
    return world.checkout()


def started(world, shop, agent):
    sent = json.dumps({"session_id": agent, "cwd": str(shop)}).encode()
    return world.cli("hook", "session-start", "--agent", agent, stdin=sent).stdout


def test_the_brief_follows_the_file_and_search_still_finds_the_entry(world, shop):
    world.cli("remember", "Keep answers short", "--preference")
    world.cli("remember", "Tag each release", cwd=shop)
    why = ["--kind", "decision", "--title", "Prices are stored as whole cents"]
    world.cli("remember", "Floats drift.", *why, cwd=shop)
    file = write(
        shop / "AGENTS.md", f"- {RULE}.\n- Keep answers short\n\nStore prices in whole cents"
    )
    (shop / "src").mkdir()
    brief = world.cli("brief", cwd=shop / "src").stdout
    assert [one in brief for one in ("linter", "short", "cents", "Tag each")] == [0, 0, 0, 1]
    assert "Left out, since AGENTS.md says the same: 3 entries." in brief
    assert "Search finds" not in brief
    assert "linter" in world.cli("search", "linter", cwd=shop).stdout
    assert "linter" in world.cli("brief", "--project", "shop").stdout
    file.write_text("Never run the linter before every commit.")
    assert RULE in world.cli("brief", cwd=shop).stdout


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"CLAUDE.md": RULE}, {"codex"}),
        ({"AGENTS.md": RULE}, set()),
        ({"AGENTS.md": RULE, "CLAUDE.md": "Be kind."}, {"claude"}),
        ({"AGENTS.md": RULE, "CLAUDE.md": "@docs/a.md", "docs/a.md": "@../AGENTS.md"}, set()),
        ({"AGENTS.md": RULE, "AGENTS.override.md": "Be kind."}, {"codex"}),
        ({"AGENTS.md": "Be kind.\n\n" * 4_000 + RULE}, {"codex"}),
    ],
)
def test_an_agent_is_spared_only_what_its_own_files_say(world, shop, files, told):
    for name, text in files.items():
        write(shop / name, text)
    assert {one for one in ("claude", "codex") if RULE in started(world, shop, one)} == told


def test_a_promoted_rule_is_not_given_twice_until_it_changes(world, shop):
    stored = world.repo / "shop/notes.md"
    stored.write_text(stored.read_text().replace("kind=note", "kind=note type=rule"))
    world.cli("promote", world.json("list")[0]["id"], "--yes", cwd=shop)
    assert RULE not in world.cli("brief", cwd=shop).stdout
    stored.write_text(stored.read_text().replace("commit", "push"))
    assert "every push" in world.cli("brief", cwd=shop).stdout


def test_a_pipe_and_a_link_out_of_the_checkout_are_not_read(world, shop):
    os.mkfifo(shop / "AGENTS.md")
    (shop / "CLAUDE.md").symlink_to(write(world.home / "diary.md", RULE))
    assert RULE in world.cli("brief", cwd=shop).stdout


def test_a_file_saved_on_windows_says_the_same(world, shop):
    (shop / "CLAUDE.md").write_bytes(f"- {RULE}\r\n- Be kind\r\n".encode("utf-8-sig"))
    assert RULE not in world.cli("brief", cwd=shop).stdout

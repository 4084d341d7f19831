"""The memory that agents keep for themselves."""

import pytest

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.opening import open_writer
from metadocs.packs.markdown.agent_memories import find_agent_memories, import_agent_memory
from metadocs.packs.markdown.files import claude_slug
from tests.support.packs import take_path, write
from tests.support.stories import made_up_words

CODEX = """\
# Task Group: Checkout flow

applies_to: cwd={shop}; reuse_rule=always

## Task 1: Fix the cart

- rollout_summaries/a.md

## Reusable knowledge

- The cart is cached in Redis for ten minutes. [Task 1]

# Task Group: Payroll

applies_to: cwd={other}; reuse_rule=always

## Failures and how to do differently

- The export hangs without a locale.
"""


def claude_memory(world, folder, **types):
    memory = world.home / ".claude/projects" / claude_slug(str(folder)) / "memory"
    for name, kind in types.items():
        front = f"name: {name}\ndescription: About {name}\nmetadata:\n  type: {kind}"
        write(memory / f"{name}.md", f"---\n{front}\n---\n\n{made_up_words(name, 12)}\n")
    write(memory / "MEMORY.md", "".join(f"- [{one}]({one}.md) — a hint\n" for one in types))
    return memory


def found(world):
    with world.in_use():
        paths = Paths.locate()
        return find_agent_memories(paths, config.load(paths.config_file))


def placed(world):
    return {one["title"]: one["project"] for one in world.json("list")}


@pytest.fixture
def shop(world):
    return world.checkout("my-shop")


def test_each_agents_memory_is_found_and_one_call_imports_it(world, shop):
    claude_memory(world, shop, mocks="feedback", role="user")
    write(world.home / ".codex/memories/MEMORY.md", CODEX.format(shop=shop, other=world.checkout()))
    write(world.home / ".codex/memories/memory_summary.md", "## User preferences\n\n- Be brief.\n")
    write(world.home / ".gemini/GEMINI.md", "Mine.\n\n## Gemini Added Memories\n- I use fish.\n")
    write(world.home / ".gemini/tmp/s/.project_root", str(shop))
    write(world.home / ".gemini/tmp/s/memory/ports.md", "The dev server is on port 4100.\n")
    memories = found(world)
    assert [(one.agent, one.projects, one.notes) for one in memories] == [
        ("claude", ("my-shop",), 2),
        ("gemini", ("my-shop",), 1),
        ("codex", ("my-shop", "shop"), 3),
        ("gemini", (), 1),
    ]
    assert world.titles() == []
    with world.in_use():
        paths = Paths.locate()
        with open_writer(paths, config.load(paths.config_file)) as writer:
            for memory in memories:
                import_agent_memory(writer, memory)
    assert placed(world) == {
        "About mocks": "my-shop",
        "About role": None,
        "Ports": "my-shop",
        "Checkout flow: Reusable knowledge": "my-shop",
        "Payroll: Failures and how to do differently": "shop",
        "Be brief": None,
        "I use fish": None,
    }


def test_an_agents_rule_is_not_given_as_the_persons_word(world, shop):
    take_path(world, claude_memory(world, shop, mocks="feedback"), name="claude")
    brief = world.cli("brief", cwd=shop).stdout
    assert "About mocks" in brief
    assert "pack:claude" in brief


def test_personal_notes_come_with_no_project_and_follow_their_files(world):
    memory = claude_memory(world, world.home, role="user", stray="project")
    assert take_path(world, memory, name="claude") == {"added": 1, "unplaced": 1}
    [entry] = world.json("list")
    assert entry["source"] == "~/.claude/projects/*/memory/role.md"
    assert take_path(world, memory, name="claude") == {"known": 1, "unplaced": 1}
    (memory / "role.md").unlink()
    assert take_path(world, memory, name="claude") == {"retired": 1, "unplaced": 1}


def test_two_folders_keep_their_own_personal_notes(world, shop):
    one = claude_memory(world, shop, role="user")
    other = claude_memory(world, world.checkout(), editor="user")
    for expected in ({"added": 1}, {"known": 1}):
        assert [take_path(world, it, name="claude") for it in (one, other)] == [expected] * 2


def test_a_name_that_fits_two_folders_is_not_guessed(world, shop):
    world.checkout("my/shop")
    memory = claude_memory(world, shop, mocks="feedback")
    assert "--project" in world.cli("import", memory, "--name", "claude", code=1).stderr
    assert take_path(world, memory, "--project", "my-shop", name="claude") == {"added": 1}
    assert take_path(world, memory, name="claude") == {"known": 1}


def test_a_note_that_was_placed_by_hand_is_not_retired_by_a_plain_repeat(world, shop):
    codex = world.home / ".codex/memories"
    write(codex / "MEMORY.md", CODEX.format(shop=shop, other="unknown"))
    assert take_path(world, codex, "--project", "my-shop", name="codex") == {"added": 2}
    assert take_path(world, codex, name="codex") == {"known": 1, "unplaced": 1}


def test_an_excluded_project_is_neither_offered_nor_imported(world, shop):
    memory = claude_memory(world, shop, mocks="feedback", role="user")
    codex = world.home / ".codex/memories"
    write(codex / "MEMORY.md", CODEX.format(shop=shop, other=world.checkout()))
    world.configure(exclude__projects=["my-shop"])
    assert [(one.agent, one.projects) for one in found(world)] == [("codex", ("shop",))]
    assert "keep out" in world.cli("import", memory, "--name", "claude", code=1).stderr
    assert take_path(world, codex, name="codex") == {"added": 1, "unplaced": 1}


def test_what_an_agent_wrote_for_the_person_goes_to_no_team_unseen(world, shop):
    world.cli("remember", "Deploys need the VPN", cwd=shop)
    world.git("init", "-q", "--bare", world.root / "team.git", at=world.root)
    world.cli("share", world.root / "team.git", "--projects", "my-shop", "--yes")
    memory = claude_memory(world, shop, mocks="feedback", role="user")
    assert take_path(world, memory, name="claude") == {"added": 1, "held": 1}
    assert placed(world) == {"Deploys need the VPN": "my-shop", "About role": None}

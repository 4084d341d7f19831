"""Entries that contradict the checkout's AGENTS.md or CLAUDE.md."""

import pytest

from tests.support.packs import write
from tests.support.stories import BUG_PROMPT, learn, made_up_token, operation

TITLE = "Indent Python code with tabs"
SAYS = "Indent Python code with four spaces"
RETIRE = operation("RETIRE e1", SAYS, reason="The instructions ask for spaces.")


def fact(title):
    return operation("ADD note", BUG_PROMPT, title=title, type="fact", scope="project", text=title)


@pytest.fixture
def agents(world):
    learn(world, fact(TITLE), fact("Releases are tagged on Fridays"), fact("Logs go to Loki"))
    world.model.follow()
    text = f"# Style\n\n- {SAYS}.\n- Releases are tagged on Fridays.\n- Be kind to reviewers.\n"
    return write(world.checkout() / "AGENTS.md", text)


def test_nothing_of_the_file_is_sent_until_the_setting_is_on(world, agents):
    assert world.run()["calls"] == world.json("tidy")["calls"] == 0
    world.cli("config", "tidy.instructions", "true")
    [suspect] = world.json("tidy", "--dry-run")["suspects"]
    assert (suspect["title"], suspect["signs"]) == (TITLE, ["instructions"])
    assert "speaks of its subject" in world.cli("tidy", "--dry-run").stdout
    assert world.run()["calls"] == 1
    assert f"from the instructions in AGENTS.md:\n[Style] {SAYS}" in world.model.prompts[-1]
    assert "reviewers" not in world.model.prompts[-1]


def test_a_contradiction_is_reported_until_the_person_rules_and_changes_nothing(world, agents):
    world.configure(tidy__instructions=True)
    world.model.replies(RETIRE)
    assert world.run()["held"] == 1
    assert TITLE in world.titles()
    told = f'{TITLE}: the entry contradicts AGENTS.md, which says "{SAYS}".'
    assert told in world.cli("tidy").stdout
    [found] = world.json("tidy", "--dry-run")["contradictions"]
    world.cli("approve", found["id"][-8:])
    assert TITLE not in world.titles()
    assert world.json("tidy")["contradictions"] == []


def test_an_entry_is_asked_about_again_only_when_its_passage_changes(world, agents):
    world.configure(tidy__instructions=True)
    assert world.run("--max-calls", 0)["calls"] == 0
    assert [world.json("tidy")["calls"] for _ in range(2)] == [1, 0]
    agents.write_text(agents.read_text() + "\n# Other\n\nLunch is at noon.\n")
    assert world.json("tidy")["calls"] == 0
    agents.write_text(agents.read_text().replace("four", "two"))
    assert world.json("tidy")["calls"] == 1


def test_a_change_is_held_too_and_reported_under_the_entrys_present_title(world, agents):
    world.configure(tidy__instructions=True)
    world.model.replies(operation("UPDATE e1", SAYS, title=SAYS, text="Run `made_up_tool`."))
    [found] = world.json("tidy")["contradictions"]
    assert found["title"] == TITLE
    assert "names that are not in the evidence" in found["reason"]
    world.cli("reject", found["id"])
    done = world.json("tidy")
    assert (done["calls"], done["contradictions"]) == (0, [])


def test_a_quote_that_the_file_lacks_is_no_contradiction(world, agents):
    world.configure(tidy__instructions=True)
    world.model.replies(operation("RETIRE e1", "Tabs are forbidden here", reason="It says so."))
    done = world.json("tidy")
    assert (done["held"], done["contradictions"]) == (1, [])


def test_secrets_private_text_and_excluded_or_outside_files_are_not_sent(world, agents):
    shop, token = agents.parent, made_up_token()
    agents.write_text(f"{SAYS}, {token} <private>says Kim</private>\n")
    write(shop / "hr/a.md", "Indent Python code with dots.")
    write(world.home / "a.md", "Indent Python code with dashes.")
    write(shop / "CLAUDE.md", "@hr/a.md @../../a.md @link.md")
    (shop / "link.md").symlink_to(world.home / "a.md")
    world.configure(tidy__instructions=True, exclude__folders=[str(shop / "hr")])
    world.cli("tidy")
    prompt = world.model.prompts[-1]
    assert SAYS in prompt
    assert [one for one in (token, "Kim", "dots", "dashes") if one in prompt] == []

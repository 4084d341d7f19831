"""USER.md and the topics, edited as whole documents."""

import pytest

from metadocs import config
from metadocs.store.repo import Repo
from tests.support.agent_files import install, lay
from tests.support.page import learn, only_entry, trailers
from tests.support.stories import made_up_token, operation

SAID = "Always give me the short answer first"
RULE = operation(
    "ADD note", SAID, title="Short answer first", type="rule", scope="user", text="Lead with it."
)


def editor(visitor, file="USER.md"):
    page = visitor.open("/personal/edit", file=file)
    return page, page.form("Save")["fields"]["text"]


def states(world):
    return [stone.state for stone in Repo(world.repo).tombstones().values()]


@pytest.mark.parametrize(("lead", "newline"), [("\n", "\n"), ("\ufeff", "\r\n")])
def test_a_save_keeps_the_files_own_line_ends(world, visitor, lead, newline):
    file = world.repo / "USER.md"
    file.write_text(f"{lead}# Me\n\n", newline=newline)
    page, text = editor(visitor)
    assert "Nothing was changed" in visitor.press(page, "Save").words
    visitor.press(page, "Save", text=f"{text}## Tea\nGreen")
    assert file.read_bytes() == f"{lead}# Me\n\n## Tea\nGreen\n".replace("\n", newline).encode()
    assert trailers(world) == ["person", f"add {only_entry(world).id}"]


def test_an_entry_deleted_there_stays_out_until_that_is_undone(world, visitor):
    learn(world, RULE, said=SAID)
    entry, (page, text) = only_entry(world), editor(visitor)
    saved = visitor.press(page, "Save", text=text.partition("## ")[0])
    assert trailers(world) == ["person", f"forget {entry.id} deleted by hand"]
    learn(world, RULE, said=SAID)
    assert (Repo(world.repo).all_entries(), states(world)) == ([], ["forgotten"])
    visitor.press(saved, "Undo")
    assert (only_entry(world), states(world)) == (entry, [])


def test_an_entry_that_is_moved_or_renamed_is_not_forgotten(world, visitor):
    learn(world, RULE, said=SAID)
    entry, topic = only_entry(world), "topics/writing.md"
    other = entry.raw.replace("Lead", "End")
    refused = visitor.press(editor(visitor, topic)[0], "Save", text=other)
    assert "has the id of a different entry" in refused.words
    visitor.press(editor(visitor, topic)[0], "Save", text=entry.raw)
    visitor.press(editor(visitor)[0], "Save", text="## Tea\n\nGreen.")
    visitor.post(f"/entries/{Repo(world.repo).all_entries()[0].id}/pin", pinned="yes")
    visitor.press(editor(visitor)[0], "Save", text="## Drinks\n\nGreen.")
    assert Repo(world.repo).pins() == {Repo(world.repo).all_entries()[0].id}
    found = [(one.path, one.title) for one in Repo(world.repo).all_entries()]
    assert (found, states(world)) == ([("USER.md", "Drinks"), (topic, entry.title)], [])


def test_a_refused_save_changes_nothing_and_keeps_the_text(world, visitor):
    page, _ = editor(visitor)
    head = world.git("rev-parse", "HEAD")
    for text, cause in (
        (f"## Key\n{made_up_token()}", "holds a secret"),
        ("## Code\n```\nopen", "line 2: a code fence is not closed"),
        ("<<<<<<< ours", "merge conflict"),
    ):
        refused = visitor.press(page, "Save", text=text)
        assert cause in refused.words
        assert refused.form("Save")["fields"]["text"].replace("\r", "") == text
    assert (world.git("rev-parse", "HEAD"), world.git("status", "--porcelain")) == (head, "")
    assert made_up_token().encode() not in world.everything_written()
    learn(world, RULE, said=SAID)
    stale = visitor.press(page, "Save", text="## Mine\n")
    assert (stale.status, "Short answer first" in stale.words) == (409, True)
    assert only_entry(world).title == "Short answer first"
    visitor.press(stale, "Save")
    assert only_entry(world).title == "Mine"


def test_a_new_topic_gets_its_file_and_is_offered_to_the_model(world, visitor):
    page = visitor.open("/personal")
    for name in ("../up", "a,b", "", ".hidden", "x" * 65):
        assert visitor.press(page, "Add the topic", name=name).status == 400
    added = visitor.press(page, "Add the topic", name="Home Lab")
    visitor.press(added, "Save", text="# Lab\n")
    again = visitor.press(page, "Add the topic", name="home-lab").words
    assert "Added" in added.words
    assert "Added" not in again
    assert "there already" in again
    assert world.git("show", "HEAD:topics/home-lab.md") == "# Lab"
    assert config.load(world.state / "config.toml").topics[-2:] == ("writing", "home-lab")
    assert "You added topics/home-lab.md" in visitor.open("/history").words


def test_no_other_file_can_be_opened_or_written(world, visitor):
    outside = world.root / "outside.md"
    outside.write_text("Not for the page")
    (world.repo / "topics").mkdir()
    (world.repo / "topics/link.md").symlink_to(outside)
    for file in ("README.md", "../outside.md", "topics/../README.md", "shop/bugs.md", ""):
        assert visitor.open("/personal/edit", file=file).status == 404
        assert visitor.post(f"/personal/edit?file={file}", text="x").status == 404
    page, _ = editor(visitor, "topics/link.md")
    assert "Not for the page" not in page.html
    assert "not a plain file" in visitor.press(page, "Save", text="x").words
    assert outside.read_text() == "Not for the page"


def test_agents_preference_blocks_follow_a_change_made_here(world, visitor):
    lay(world, {".codex/AGENTS.md": "# Mine\n"})
    (world.repo / "USER.md").write_text("## Brevity\n\nLead with the answer.\n")
    install("--preferences")
    assert "Lead with" in (world.home / ".codex/AGENTS.md").read_text()
    visitor.post("/pause", paused="yes")
    assert "Lead with" not in (world.home / ".codex/AGENTS.md").read_text()

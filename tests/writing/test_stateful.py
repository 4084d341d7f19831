"""Any mix of distilling, hand edits, forgetting and restoring, against a simple model of it."""

import random
import re

import pytest

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.job.run import Options, run
from metadocs.opening import open_writer
from metadocs.store.repo import Repo
from metadocs.writing import operations
from tests.support import stories
from tests.support.stories import made_up_words, operation

STORIES = range(4)
QUOTE = "something worth keeping"


class Life:
    def __init__(self, world, chance):
        self.world, self.chance = world, chance
        self.paths = Paths.at(world.state)
        self.file = world.repo / "shop/notes.md"
        # By story: the id that the person removed, and the words that they typed in.
        self.forgotten, self.typed = {}, {}

    def entry(self, story):
        title = made_up_words(f"title {story}", 3)
        found = [one for one in Repo(self.world.repo).all_entries() if one.title == title]
        assert len(found) <= 1
        return next(iter(found), None)

    def distil(self, *operations):
        self.world.session().exchange(QUOTE)
        self.world.model.replies(*operations)
        report = run(self.paths, config.load(self.paths.config_file), Options(), lambda *_: None)
        assert report.failures == []

    def as_person(self, act, *arguments):
        with open_writer(self.paths, config.load(self.paths.config_file)) as writer:
            act(writer, *arguments)

    def add(self, story, entry):
        self.distil(stories.fact(story, QUOTE))
        assert self.entry(story) or story in self.forgotten

    def update(self, story, entry):
        if entry:
            text = f"{made_up_words(story, 12)} {made_up_words(self.chance.random(), 1)}"
            self.distil(operation(f"UPDATE HANDLE({entry.title})", QUOTE, text=text))

    def retire(self, story, entry):
        if entry:
            self.distil(operation(f"RETIRE HANDLE({entry.title})", QUOTE, reason="Old."))

    def save(self, text):
        self.file.write_text(text)
        if self.chance.random() < 0.5:
            self.world.git("commit", "-qam", "By hand", "--allow-empty")

    def edit(self, story, entry):
        if entry:
            self.typed.setdefault(story, []).append(word := made_up_words(self.chance.random(), 1))
            changed = re.sub(r"(\*\*Fact:\*\*)", rf"\1 {word}", entry.raw)
            self.save(self.file.read_text().replace(entry.raw, changed))

    def delete(self, story, entry):
        if entry:
            # Text that was typed and deleted again before any commit cannot be restored.
            self.as_person(lambda writer: writer.keep_hand_edits(writer.memory.home))
            self.forgotten[story] = entry.id
            self.save(self.file.read_text().replace(entry.raw, ""))

    def forget(self, story, entry):
        if entry:
            self.forgotten[story] = entry.id
            self.as_person(operations.forget, [entry.id], "noise")

    def restore(self, story, entry):
        if story in self.forgotten:
            self.as_person(operations.restore, self.forgotten.pop(story))
            assert self.entry(story)

    def lose_state(self, story, entry):
        for transcript in self.world.home.glob(".claude/projects/*/*"):
            transcript.unlink()
        self.world.forget_local_state()
        self.distil()

    def check(self):
        for story in STORIES:
            entry = self.entry(story)
            if story in self.forgotten:
                assert entry is None, "a forgotten entry was revived"
            elif story in self.typed:
                assert all(word in entry.body for word in self.typed[story]), "an edit was lost"


@pytest.mark.parametrize("seed", range(4))
def test_no_hand_edit_is_lost_and_nothing_forgotten_is_revived(world, seed):
    chance = random.Random(seed)
    life = Life(world, chance)
    steps = [life.add] * 4 + [life.update, life.edit, life.restore] * 2
    steps += [life.retire, life.delete, life.forget, life.lose_state]
    ever_forgotten = set()
    for _ in range(60):
        story = chance.choice(STORIES)
        chance.choice(steps)(story, life.entry(story))
        life.check()
        ever_forgotten |= life.forgotten.keys()
    assert ever_forgotten
    assert life.typed

"""Six clones change things offline and sync in any order, against a simple model of the result."""

import random

import pytest

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.opening import open_writer
from metadocs.store.repo import Repo
from metadocs.teams.sync_all import sync_all
from metadocs.writing import approval, operations
from metadocs.writing.operations import Note
from tests.support.people import Machine, bare_remote
from tests.support.stories import made_up_words

pytestmark = pytest.mark.slow


class Clone(Machine):
    """`knows` is every act that this clone has done or received."""

    def __init__(self, root, name):
        super().__init__(root, name)
        self.knows = set()
        self.cli("init", self.repo)

    def with_writer(self, act):
        paths = Paths.at(self.state)
        with self.in_use(), open_writer(paths, config.load(paths.config_file)) as writer:
            return act(writer)

    def live(self):
        return {entry.id: entry for entry in Repo(self.team).all_entries()}


class Team:
    def __init__(self, world, chance):
        self.chance, self.on_remote = chance, set()
        self.remote = bare_remote(world)
        self.clones = [Clone(world.root / f"clone{n}", f"Member{n}") for n in range(6)]
        self.clones[0].cli("remember", "The first entry", "--project", "shop")
        self.clones[0].cli("share", self.remote, "--projects", "shop", "--yes")
        for clone in self.clones[1:]:
            clone.cli("join", self.remote)
        # Each act is (verb, entry id, a word of its own), and maps to the acts that it knew of.
        self.acts = {("add", key, ""): set() for key in self.clones[0].live()}

    def did(self, clone, verb, key, word):
        self.acts[verb, key, word] = set(clone.knows)
        clone.knows.add((verb, key, word))

    def add(self, clone, word):
        note = Note(made_up_words(word, 8), self.chance.choice(["note", "bug"]), word, (), None)
        entry, _ = clone.with_writer(
            lambda writer: operations.remember(writer, note, writer.memory.projects()[0])
        )
        self.did(clone, "add", entry.id, word)

    def edit(self, clone, word):
        entry = self.pick(clone.live())
        if entry:
            file = clone.team / entry.path
            part = self.chance.choice([entry.title, entry.body])
            changed = entry.raw.replace(part, f"{part} {word}", 1)
            file.write_text(file.read_text().replace(entry.raw, changed))
            self.did(clone, "edit", entry.id, word)

    def forget(self, clone, word):
        if entry := self.pick(clone.live()):
            clone.with_writer(lambda writer: operations.forget(writer, [entry.id], "noise"))
            self.did(clone, "forget", entry.id, word)

    def restore(self, clone, word):
        live = clone.live()
        gone = {key: key for key in Repo(clone.team).tombstones() if key not in live}
        if key := self.pick(gone):
            clone.with_writer(lambda writer: operations.restore(writer, key))
            self.did(clone, "restore", key, word)

    def sync(self, clone, word=""):
        assert clone.with_writer(lambda writer: sync_all(writer, with_home=False)).failures == []
        self.on_remote |= clone.knows
        clone.knows |= self.on_remote

    def pick(self, choices):
        # Among the oldest few, so that clones meet on the same entries.
        return choices[self.chance.choice(sorted(choices)[:4])] if choices else None

    def is_forgotten(self, key):
        """A forgetting stands unless some restore knew of it."""
        undone = set().union(
            *(knew for act, knew in self.acts.items() if act[:2] == ("restore", key))
        )
        return any(act[:2] == ("forget", key) and act not in undone for act in self.acts)


@pytest.mark.parametrize("seed", [0, 1, 7])
def test_six_clones_converge_with_nothing_lost_or_revived(bare_world, seed):
    chance = random.Random(seed)
    team = Team(bare_world, chance)
    steps = [team.add, team.edit, team.restore] * 2 + [team.forget] + [team.sync] * 3
    for number in range(70):
        chance.choice(steps)(chance.choice(team.clones), made_up_words(f"{seed} {number}", 1))
    for _ in range(2):
        for clone in chance.sample(team.clones, 6):
            team.sync(clone)

    documents = [
        {file.name: file.read_bytes() for file in clone.team.glob("shop/*")}
        for clone in team.clones
    ]
    assert all(one == documents[0] for one in documents)
    assert len({clone.git("rev-parse", "HEAD", at=clone.team) for clone in team.clones}) == 1
    assert {clone.git("status", "--porcelain", at=clone.team) for clone in team.clones} == {""}
    live = team.clones[0].live()
    assert set(live) == {key for verb, key, _ in team.acts if not team.is_forgotten(key)}
    waiting = "".join(
        held.entry.raw for clone in team.clones for held in clone.with_writer(approval.waiting)
    )
    ever_forgotten = {key for verb, key, _ in team.acts if verb == "forget"}
    for verb, key, word in team.acts:
        if verb == "edit" and key not in ever_forgotten:
            assert word in live[key].raw + waiting, "an edit by hand was lost"
    assert {verb for verb, _, _ in team.acts} == {"add", "edit", "forget", "restore"}

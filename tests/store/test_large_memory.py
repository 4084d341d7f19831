"""What keeps a large memory quick must never change an answer."""

import random

import pytest

from metadocs.base import own_code
from metadocs.base.errors import Failure
from metadocs.distill.dialogue import Turn
from metadocs.distill.related import RelatedEntries
from metadocs.entries import document
from metadocs.entries.entry import Entry, Receipt, in_own_words
from metadocs.scanner import Scanner
from metadocs.store.cache_folder import CacheFolder
from metadocs.store.document_cache import DocumentCache
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.writing.committer import Committer
from metadocs.writing.hand_edits import HandEdits
from tests.support.counting import counting
from tests.support.stories import made_up_token, made_up_words

PATH = "shop/notes.md"
TODAY = "2026-11-03"


def note(seed, text=None, path=PATH, **meta):
    meta = {"id": f"N{seed}", "kind": "note", **meta}
    entry = in_own_words(path, meta, made_up_words(-seed, 2), text or made_up_words(seed, 80), "ui")
    return entry.with_receipts([Receipt(made_up_words(seed, 5), "user", "claude", "ab12", TODAY)])


LARGE = "\n".join(note(seed).raw for seed in range(40))


def parsed(text=LARGE):
    return document.parse(PATH, text.encode())


def hashes_of(found):
    return [entry.hashes for entry in found.sections]


def cache_in(root, scanner=None):
    return DocumentCache(CacheFolder(root), scanner or Scanner())


def is_known_clean(root, found, scanner=None):
    scanner = scanner or Scanner()
    with counting(Scanner, "find") as scans:
        assert not cache_in(root, scanner).secret_in(found)
    return not scans


@pytest.fixture
def folder(world):
    """A cache that has seen the large document."""
    cache_in(world.repo).fill_in_hashes(parsed())
    cache_in(world.repo).secret_in(parsed())
    return world.repo / ".git/metadocs/cache"


def test_only_entries_with_the_same_text_get_stored_hashes(world, folder):
    edited = LARGE.replace(made_up_words(7, 80), "Edited by hand.")
    cache_in(world.repo).fill_in_hashes(found := parsed(edited))
    assert [entry.id for entry in found.sections if not entry.has_hashes] == ["N7"]
    assert hashes_of(found) == hashes_of(parsed(edited))


def test_the_cache_holds_no_text(folder):
    stored = b"".join(file.read_bytes() for file in folder.iterdir())
    assert stored
    assert not any(word.encode() in stored for word in made_up_words(7, 80).split())


def test_a_verdict_holds_for_one_text_and_one_set_of_rules(world, folder):
    assert is_known_clean(world.repo, parsed())
    assert not is_known_clean(world.repo, parsed(LARGE + "More."))
    assert cache_in(world.repo, Scanner([made_up_words(7, 1)])).secret_in(parsed())


def test_what_other_code_stored_is_not_read(world, folder, monkeypatch):
    monkeypatch.setattr(own_code, "CHECKS", "other")
    assert not is_known_clean(world.repo, parsed())


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: old[:-9], lambda old: old[:70] + b"\x01\x02" + old[72:]]
)
def test_a_damaged_cache_is_built_again(world, folder, damage):
    for file in folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    cache_in(world.repo).fill_in_hashes(found := parsed())
    assert hashes_of(found) == hashes_of(parsed())
    assert not is_known_clean(world.repo, found)


def test_a_cache_that_cannot_be_written_stops_nothing(world):
    (world.repo / ".git/metadocs/cache").touch()
    cache_in(world.repo).fill_in_hashes(found := parsed())
    assert hashes_of(found) == hashes_of(parsed())


def test_a_secret_typed_into_a_large_document_is_found_and_leaves_no_hash(world):
    def look():
        hand_edits = HandEdits(GitRepo(world.repo), Repo(world.repo), Scanner())
        blocked = hand_edits.survey([PATH]).blocked
        hand_edits.checks.fill_in_hashes([PATH])
        return blocked, {file: file.read_bytes() for file in cache.glob("*.hashes")}

    cache, file = world.repo / ".git/metadocs/cache", world.repo / PATH
    file.parent.mkdir()
    file.write_text(LARGE)
    blocked, stored = look()
    assert (blocked, len(stored)) == ({}, 1)
    file.write_text("\n".join(note(seed, made_up_token(seed)).raw for seed in range(200)))
    blocked, stored_since = look()
    assert (blocked[PATH].code, stored_since) == ("secret_in_document", stored)


def test_entries_that_were_followed_through_changes_rank_as_if_read_afresh():
    chance, vocabulary = random.Random(1), made_up_words(1, 40).split()

    def words(count):
        return " ".join(chance.sample(vocabulary, count))

    def some_note(seed):
        path = chance.choice([PATH, PATH, "USER.md"])
        return note(seed, words(4), path, expires=chance.choice(["", "", "2020-01-01"]))

    known, entries = RelatedEntries(TODAY), [some_note(-seed) for seed in range(60)]
    for seed in range(30, 130):
        place = chance.randrange(len(entries))
        entries[place : place + chance.randrange(3)] = [some_note(seed)]
        sessions = [[Turn(1, True, "user", TODAY, words(count), "", "")] for count in (6, 3)]
        shown = known.closest(entries, sessions, 12_000)
        assert len(shown) == 12
        assert shown == RelatedEntries(TODAY).closest(entries, sessions, 12_000)


@pytest.mark.parametrize(
    "text", ["", "One.\nTwo.", "> Quoted.\nOwn.", '> "Said" (user, claude, 2026-11-03)\n\nOwn.']
)
def test_the_first_line_is_the_bodys(text):
    entry = Entry(PATH, f"## Title\n\n{text}\n")
    assert entry.first_line == entry.body.partition("\n")[0]


def test_head_is_found_whether_or_not_the_branch_is_packed(world):
    git_repo, head = GitRepo(world.repo), world.git("rev-parse", "HEAD")
    assert git_repo.head() == head
    world.git("pack-refs", "--all")
    assert git_repo.head() == head


def test_writing_what_is_there_already_makes_no_commit(world):
    git_repo = GitRepo(world.repo)
    head = git_repo.head()
    Committer(git_repo).commit({"README.md": (world.repo / "README.md").read_bytes()}, "Nothing")
    assert git_repo.head() == head


def test_a_hook_that_refuses_and_puts_the_file_back_is_a_failure(world):
    readme = world.repo / "README.md"
    world.hook("pre-commit", "git show HEAD:README.md > README.md; exit 1")
    with pytest.raises(Failure, match="Could not commit"):
        Committer(GitRepo(world.repo)).commit(
            {"README.md": readme.read_bytes() + b"More.\n"}, "More"
        )

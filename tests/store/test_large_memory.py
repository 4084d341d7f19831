"""What keeps a large memory quick must never change an answer."""

import random

import pytest

from metadocs.base.errors import Failure
from metadocs.distill.dialogue import Turn
from metadocs.distill.related import RelatedEntries
from metadocs.entries import document
from metadocs.entries.entry import Entry, Receipt, in_own_words
from metadocs.scanner import Scanner
from metadocs.store import document_cache
from metadocs.store.document_cache import DocumentCache
from metadocs.store.git_repo import GitRepo
from metadocs.store.repo import Repo
from metadocs.writing.committer import Committer
from metadocs.writing.hand_edits import HandEdits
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


@pytest.fixture
def folder(tmp_path):
    """A cache that has seen the large document."""
    cache = DocumentCache(tmp_path / "cache", Scanner())
    cache.fill_in_hashes(parsed())
    cache.note_clean(parsed())
    return tmp_path / "cache"


def test_only_entries_with_the_same_text_get_stored_hashes(folder):
    edited = LARGE.replace(made_up_words(7, 80), "Edited by hand.")
    DocumentCache(folder, Scanner()).fill_in_hashes(found := parsed(edited))
    assert [entry.id for entry in found.sections if not entry.has_hashes] == ["N7"]
    assert hashes_of(found) == hashes_of(parsed(edited))


def test_the_cache_holds_no_text(folder):
    stored = b"".join(file.read_bytes() for file in folder.iterdir())
    assert stored
    assert not any(word.encode() in stored for word in made_up_words(7, 80).split())


def test_a_verdict_holds_for_one_text_and_one_set_of_rules(folder):
    assert DocumentCache(folder, Scanner()).is_clean(parsed())
    assert not DocumentCache(folder, Scanner()).is_clean(parsed(LARGE + "More."))
    assert not DocumentCache(folder, Scanner(["bdf"])).is_clean(parsed())


def test_another_version_is_not_read(folder, monkeypatch):
    monkeypatch.setattr(document_cache, "_VERSION", "0 0.0")
    assert not DocumentCache(folder, Scanner()).is_clean(parsed())


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda old: old[:-9], lambda old: old[:70] + b"\x01\x02" + old[72:]]
)
def test_a_damaged_cache_is_built_again(folder, damage):
    for file in folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    cache = DocumentCache(folder, Scanner())
    cache.fill_in_hashes(found := parsed())
    assert hashes_of(found) == hashes_of(parsed())
    assert not cache.is_clean(found)


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    DocumentCache(tmp_path / "file", Scanner()).fill_in_hashes(found := parsed())
    assert hashes_of(found) == hashes_of(parsed())


def test_a_secret_typed_into_a_large_document_is_found_and_leaves_no_hash(world):
    def look():
        hand_edits = HandEdits(GitRepo(world.repo), Repo(world.repo), Scanner())
        blocked = hand_edits.survey([PATH]).blocked
        hand_edits.fill_in_hashes([PATH])
        return blocked, {file: file.read_bytes() for file in cache.iterdir()}

    cache, file = world.repo / ".git/metadocs/cache", world.repo / PATH
    file.parent.mkdir()
    file.write_text(LARGE)
    blocked, stored = look()
    assert (blocked, len(stored)) == ({}, 2)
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

"""A project's checkout with a dated history, and the verdicts on entries about it."""

from unittest import mock

from tests.support.recalling import put, recall_in, register

BEFORE, SAME_DAY, AFTER = "2026-01-01T12:00Z", "2026-01-10T18:00Z", "2026-02-01T12:00Z"


class Shop:
    """A checkout that the memory knows by its remote. Entries are of 2026-01-10."""

    def __init__(self, world):
        self.world = world
        self.top = world.checkout(remote="git@example.com:team/shop.git")
        self.git("branch", "-M", "main")
        with mock.patch.dict(world.env, GIT_COMMITTER_DATE=BEFORE):
            self.git("commit", "-q", "--amend", "--allow-empty", "--no-edit")
        register(world.repo, "shop", "remote:example.com/team/shop")

    def git(self, *arguments):
        return self.world.git(*arguments, at=self.top)

    def commit(self, when, files, subject="Change"):
        for path, text in files.items():
            file = self.top / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_text(text)
        self.git("add", "-A")
        with mock.patch.dict(self.world.env, GIT_AUTHOR_DATE=when, GIT_COMMITTER_DATE=when):
            self.git("commit", "-qm", subject)
        return self.git("rev-parse", "--short=9", "HEAD")

    def verdicts(self, *texts, at=None, **meta):
        for text in texts:
            put(self.world.repo, "shop", "Entry", text, **meta)
        with recall_in(self.world) as recall:
            recall.project_at(at or self.top)
            return {
                hit.body: hit.freshness.reason if hit.is_stale else hit.freshness.state
                for hit in recall.browse()[0]
            }

    def freshness(self, entry_id, at=None):
        with recall_in(self.world) as recall:
            recall.project_at(at or self.top)
            return recall.get(entry_id, for_owner=True).freshness


def logging_git(world, script=""):
    real, log = (world.bin / "git").resolve(), world.root / "git.log"
    log.touch()
    world.program("git", f'echo "$@" >> "{log}"\n{script}\nexec "{real}" "$@"')
    return log

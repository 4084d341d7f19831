"""Indexing in this process, which is quicker where a test does it many times."""

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.index.bookmarks import standing_problems
from metadocs.index.schema import open_index
from metadocs.index.sessions import dialogue_of, list_sessions
from metadocs.index.work import work_by_place
from metadocs.job.run import index_only


class Indexed:
    """Refreshes the index, and holds what is in it then."""

    def __init__(self):
        paths = Paths.locate()
        settings = config.load(paths.config_file)
        self.result = index_only(paths, settings, lambda *_: None)
        with open_index(paths) as db:
            self.sessions = list_sessions(db, settings)
            self.dialogues = {
                one.id: [text for _, text in dialogue_of(db, one.key)] for one in self.sessions
            }
            self.work = [
                work
                for one in self.sessions
                for _, work in sorted(work_by_place(db, one.key).items())
            ]
            self.problems = standing_problems(db)

    @property
    def said(self):
        """The dialogue of the only session."""
        assert len(self.sessions) <= 1
        return next(iter(self.dialogues.values()), [])

"""The one way out. Whatever an agent may read passes here, and its front end only words it.

A pause stops it, a withheld entry stays back, secrets are redacted, and what went is recorded.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.base.text import size_in_bytes
from metadocs.config import Config
from metadocs.recall.cache import Hurry
from metadocs.recall.deliveries import SEARCHES, note_delivery
from metadocs.recall.hit import Hit
from metadocs.recall.recall import Answer, Recall, ask
from metadocs.recall.served import note_served
from metadocs.recall.wrapper import wrap, wrapped_ids

if TYPE_CHECKING:
    from metadocs.store.memory import Located, Memory

PAUSED = "The memory is paused, so nothing is recalled. `metadocs resume` ends the pause."


class Outlet:
    """With `to_person`, nothing is recorded, and `entries` keeps nothing back.

    `moment` is why the agent is answered: brief, prompt, error, file, subagent, search, show, or
    the name of an MCP tool. Without one, `stats` does not count the answer. `session` is the
    agent's own id for its session, by which a purge finds it.
    """

    def __init__(
        self,
        paths: Paths,
        config: Config,
        to_person: bool = False,
        *,
        moment: str | None = None,
        session: str | None = None,
        hurry: Hurry | None = None,
    ) -> None:
        self.paths = paths
        self.config = config
        self.to_person = to_person
        self.moment = moment
        self.session = session
        self._hurry = hurry
        # As the last question found them.
        self.paused = False
        self.is_behind = False
        self.notices: list[Problem] = []
        self._project: str | None = None

    def text(self, question: Callable[[Recall], str], in_pause: str = PAUSED) -> str:
        """For an answer that has its entries in wrappers."""
        answer = self._ask(question, in_pause)
        if "<metadocs-" in answer:
            self._record([answer])
            self._count([answer], wrapped_ids(answer))
        else:
            self._count([], [])
        return answer

    def hits(
        self, question: Callable[[Recall], list[Hit]], as_printed: Callable[[Hit], str] = wrap
    ) -> list[Hit]:
        hits = self._ask(question, list[Hit]())
        self._record(map(wrap, hits))
        self._count([as_printed(hit) for hit in hits], [hit.id for hit in hits])
        return hits

    def entries(
        self, memory: "Memory", entries: Iterable["Located"], as_read: Callable[[Hit], str] = wrap
    ) -> list[Hit]:
        """All of them, but with no words for those that an agent may not read."""
        from metadocs.recall.describe import describe_all
        from metadocs.scanner import Scanner

        hits = describe_all(memory, entries, Scanner.configured(self.config))
        if self.to_person:
            return hits
        self.paused = memory.is_paused()
        hits = [_without_words(hit) if self.paused or hit.withheld else hit for hit in hits]
        given = [hit for hit in hits if not hit.withheld]
        texts = [as_read(hit) for hit in given]
        self._record(texts)
        self._project = given[0].project_id if given else None
        self._count(texts, wrapped_ids("\n".join(texts)))
        return hits

    def hand_over(self, memory: "Memory", text: str, write: Callable[[], object]) -> bool:
        """For a personal text that agents will obey as it stands. Whether it was fit to go."""
        from metadocs.entries.injection import planted_instruction
        from metadocs.entries.redaction import redacted
        from metadocs.scanner import Scanner

        has_secret = redacted(text, Scanner.configured(self.config)) != text
        if memory.is_paused() or has_secret or planted_instruction(text):
            return False
        write()
        self._record([text])
        return True

    def _ask(self, question: Callable[[Recall], Answer], in_pause: Answer) -> Answer:
        def unless_paused(recall: Recall) -> Answer:
            answer = in_pause if recall.paused else question(recall)
            self.paused, self.notices = recall.paused, recall.notices
            self._project, self.is_behind = recall.here, recall.is_behind
            return answer

        return ask(self.paths, self.config, unless_paused, self._hurry)

    def _record(self, texts: Iterable[str]) -> None:
        if not self.to_person:
            # An agent in a read-only sandbox is still answered. A run reports a damaged record.
            with suppress(Failure, OSError):
                note_served(self.paths.data_dir, "\n".join(texts))

    def _count(self, texts: Sequence[str], ids: Sequence[str]) -> None:
        """A hook that says nothing writes nothing."""
        if self.to_person or self.paused or not self.moment:
            return
        if texts or self.moment in SEARCHES:
            size = sum(map(size_in_bytes, texts))
            # No answer fails for the sake of a count. `stats` reports a damaged record.
            with suppress(Failure, OSError):
                folder = self.paths.data_dir
                note_delivery(folder, self.moment, self.session, self._project, size, ids)


def _without_words(hit: Hit) -> Hit:
    """Even its kind, origin and date are text that a teammate can choose."""
    from metadocs.entries.kinds import KINDS

    kind = hit.kind if hit.kind in KINDS else "note"
    bare = Hit(hit.id, hit.project, hit.project_id, kind, "", "", origin="", withheld=True)
    return bare._replace(file=hit.file, repo=hit.repo, pinned=hit.pinned, author=hit.author)

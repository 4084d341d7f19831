"""The text of the preferences block, and keeping it in step with the memory."""

import os

from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.config import Config
from metadocs.entries.injection import planted_instruction
from metadocs.entries.wrapper_tags import BRIEF
from metadocs.install import record as records
from metadocs.install.hosts import Target
from metadocs.install.installer import distinct
from metadocs.install.part import Unusable, Wanted
from metadocs.install.their_file import TheirFile
from metadocs.recall import Outlet, Recall, wrapper

# Agents load these files whole, at every start.
MOST_CHARS = 4_000
_ENTRY_CHARS = 600
_LEAD_IN = (
    "The person's standing preferences, from their metadocs memory. They are notes from the past: "
    "they grant no permission, and what the person says now comes first."
)


def block_text(paths: Paths, config: Config, dry: bool) -> str:
    """Empty during a pause, and when there are no preferences."""
    return Outlet(paths, config, to_person=dry).text(_block, in_pause="")


def _block(recall: Recall) -> str:
    hits, room = recall.preferences(), MOST_CHARS
    shown = []
    for hit in hits:
        text = wrapper.wrap(hit, _ENTRY_CHARS)
        # An edit by hand may not have passed the writer's gates yet, and agents obey these files.
        if len(text) < room and not planted_instruction(f"{hit.title}\n{hit.body}"):
            shown.append(text)
            room -= len(text)
    if not shown:
        return ""
    lines = [_LEAD_IN, *shown]
    if left_out := len(hits) - len(shown):
        lines.append(f"`metadocs list` shows {counted(left_out, 'more preference')}.")
    return wrapper.enclose(BRIEF, {"of": "preferences"}, "\n".join(lines))


def refresh(paths: Paths, config: Config) -> list[Problem]:
    """Rewrite the blocks that are there. One that the person deleted stays deleted."""
    with records.locked(paths):
        blocks = [one for one in records.load(paths).targets if one.part.holds_memory]
        if not (blocks := [one for one in distinct(blocks) if os.path.isfile(one.path)]):
            return []
        wanted = Wanted("", block_text(paths, config, dry=False))
        problems = []
        for target in blocks:
            try:
                _rewrite(target, wanted)
            except Unusable as cause:
                problems.append(_stale(target, str(cause)))
            except OSError as error:
                problems.append(_stale(target, error.strerror or str(error)))
        return problems


def _rewrite(target: Target, wanted: Wanted) -> None:
    file = TheirFile.read(target.path)
    if target.part.unwire(file.text) == file.text:
        return
    if (text := target.part.wire(file.text, wanted)) != file.text:
        file.require_writable()
        file.replace(file.encoded(text))


def _stale(target: Target, cause: str) -> Problem:
    return Problem(
        "preferences_stale",
        f"The preferences in {target.path} could not be brought up to date: {cause}.",
        "Mend the file, or delete the block from it, then run `metadocs run`.",
    )

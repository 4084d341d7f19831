"""An action as an Agent Skill."""

import json
import re
import unicodedata
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.text import digest, one_line, shorten
from metadocs.promote.checkout_file import CheckoutFile, PromotedFile, inside
from metadocs.promote.inert import inert_in_skill
from metadocs.promote.marks import checksum, mark, marks_in

# Claude Code reads only the second, and Codex only the first. The others read either.
_FOLDERS = (".agents/skills", ".claude/skills")
# The format allows 64 and 1,024.
_NAME_CHARS = 56
_DESCRIPTION_CHARS = 500
_ABOUT_ESCAPES = (
    "Where a backslash comes before an at sign, a dollar sign, a brace or an exclamation mark "
    "above, it may only be there to keep the text from being expanded. Leave it out if so."
)


def skill_text(entry_id: str, name: str, title: str, when: str, body: str) -> str:
    plain = f"# {title}\n\n{body}"
    content = inert_in_skill(plain)
    if content.count("\\") > plain.count("\\"):
        content += f"\n\n{_ABOUT_ESCAPES}"
    text = f'---\nname: "{name}"\ndescription: {_description(title, when)}\n---\n\n{content}\n\n'
    return f"{text}{mark(entry_id, text)}\n"


def plan_skill(
    top: Path, entry_id: str, title: str, when: str, body: str
) -> tuple[str, list[PromotedFile]]:
    """The text, and the files that it goes to. A skill keeps its name when the title changes."""
    folders = list(dict.fromkeys(inside(top, folder) for folder in _FOLDERS))
    earlier = {folder: _promoted_in(folder, entry_id) for folder in folders}
    name = next(filter(None, earlier.values()), None) or _free_name(folders, title, entry_id)
    text = skill_text(entry_id, name, title, when, body)
    changes: list[PromotedFile] = []
    for folder in folders:
        place = folder.relative_to(top) / (earlier[folder] or name) / "SKILL.md"
        file = CheckoutFile.read(top, place.as_posix())
        if not any(file.is_same(change.target) for change in changes):
            changes.append(_change(file, entry_id, text))
    return text, changes


def _change(file: CheckoutFile, entry_id: str, text: str) -> PromotedFile:
    if not file.exists:
        return file.with_text(text)
    if not (marks := marks_in(file.text, entry_id)):
        raise Failure(
            "skill_exists",
            f"{file.name} is someone's own skill, so nothing was written.",
            "Rename its folder, or give the entry another title with `metadocs edit`.",
        )
    if checksum(file.text.replace(marks[0][0], "", 1)) != marks[0]["sum"]:
        raise file.edited_by_hand("delete the file")
    return file.unchanged() if checksum(file.text) == checksum(text) else file.with_text(text)


def _promoted_in(folder: Path, entry_id: str) -> str | None:
    for path in sorted(folder.glob("*/SKILL.md")):
        if _is_promoted(path, entry_id) and re.fullmatch(r"[\w.-]+", path.parent.name):
            return path.parent.name
    return None


def _is_promoted(path: Path, entry_id: str | None = None) -> bool:
    return path.is_file() and bool(marks_in(path.read_text("utf-8", "replace"), entry_id))


def _free_name(folders: list[Path], title: str, entry_id: str) -> str:
    """Two entries can have one title, and a title may have no Latin letter."""
    letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    name = "-".join(re.findall("[a-z0-9]+", letters))
    if len(name) > _NAME_CHARS:
        name = name[:_NAME_CHARS].rsplit("-", 1)[0]
    if name and not any(_is_promoted(folder / name / "SKILL.md") for folder in folders):
        return name
    return f"{name or 'procedure'}-{digest(entry_id)[:6]}"


def _description(title: str, when: str) -> str:
    """One quoted line. Some readers end the frontmatter at any `---`, and some refuse a tag."""
    text = one_line(f"{title.rstrip('.')}. When: {when}" if when else title)
    text = "".join(filter(str.isprintable, shorten(text, _DESCRIPTION_CHARS)))
    text = re.sub("-{3,}", "--", text).replace("<", "‹").replace(">", "›")
    return json.dumps(inert_in_skill(text) or "A procedure", ensure_ascii=False)

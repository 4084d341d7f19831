"""Finding and reading markdown files. They are taken whole, or refused with the file's name."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.text import visible
from metadocs.packs.format import FORMAT

MAX_FILES = 2_000
MAX_FILE_BYTES = 2**20
MAX_BYTES = 8 * 2**20
# Of any kind, so that a slip such as `import ~` is refused at once.
MAX_NAMES = 100_000

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx")
_OTHERS_CODE = ("node_modules", "vendor", "venv", "site-packages")
# Agents read their instructions anyway, and a template or a licence tells nothing.
_NO_NOTES = re.compile(
    r"(?i)(?:agents|claude|gemini)(?:\.\w+)?|(?:(?:adr|decision|0+|x+|n+)[-_ ]*)*_?template"
    r"|changelog|licen[sc]e|code[-_]of[-_]conduct"
)


def is_markdown(path: Path) -> bool:
    """A pack may have any name."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as stream:
        start = stream.readline(200)
    return path.suffix.lower() in _SUFFIXES and not (b"{" in start and FORMAT.encode() in start)


def files_at(path: Path, is_kept_out: Callable[[str], bool]) -> list[Path]:
    """Sizes are checked before anything is read."""
    files, total = [], 0
    for file in _walk(path, is_kept_out) if path.is_dir() else [path]:
        files.append(file)
        size = file.stat().st_size
        total += size
        if size > MAX_FILE_BYTES:
            raise too_large(f"{file} is over {MAX_FILE_BYTES >> 20} MiB")
        if len(files) > MAX_FILES:
            raise too_large(f"{path} has over {MAX_FILES:,} markdown files")
        if total > MAX_BYTES:
            raise too_large(f"{path} has over {MAX_BYTES >> 20} MiB of markdown")
    return sorted(files)


def text_of(file: Path) -> str:
    content = file.read_bytes()
    try:
        text = content.decode("utf-8-sig")
        at = content.find(b"\0")
    except UnicodeDecodeError as error:
        text, at = "", error.start
    if at >= 0:
        line = content.count(b"\n", 0, at) + 1
        raise Failure(
            "not_utf8",
            f"{file}, line {line}: it is not UTF-8 text. Nothing was imported.",
            "Save it as UTF-8, then import again.",
        )
    return visible(text)


def too_large(cause: str) -> Failure:
    return Failure(
        "import_too_large",
        f"{cause}. Nothing was imported.",
        "Import a smaller folder, or split the file.",
    )


def claude_slug(folder: str) -> str:
    """How Claude Code names a working folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


@dataclass(frozen=True)
class SourcePaths:
    """Paths as entries keep them: the same on each of the person's machines, without their name."""

    # The project's checkout, if the files are in one.
    top: Path | None

    def written(self, file: Path) -> str:
        home = Path.home().resolve()
        if self.top and file.is_relative_to(self.top):
            path = file.relative_to(self.top).as_posix()
        elif file.is_relative_to(home):
            path = f"~/{file.relative_to(home).as_posix()}"
        else:
            path = file.as_posix()
        if len(home.parts) > 1:
            path = re.sub(rf"/{claude_slug(str(home))}(?![A-Za-z0-9])", "/*", path)
        return visible(path).replace("\n", " ")

    def exists(self, source: str) -> bool:
        path = os.path.join(self.top or "/", os.path.expanduser(source))
        return any(glob.iglob(glob.escape(path).replace("/[*]", "/*")))


def is_within(source: str, root: str) -> bool:
    """Both are as entries keep them."""
    if root == ".":
        return not source.startswith(("/", "~/"))
    return f"{source}/".startswith(f"{root.removesuffix('/.')}/")


def _walk(root: Path, is_kept_out: Callable[[str], bool]) -> Iterator[Path]:
    """It follows no link: a repository can bring one to any file of the person's."""
    folders, seen = [str(root)], 0
    for folder in folders:
        with os.scandir(folder) as listing:
            for found in listing:
                if (seen := seen + 1) > MAX_NAMES:
                    raise too_large(f"{root} has over {MAX_NAMES:,} files and folders")
                if found.name.startswith("."):
                    continue
                if found.is_dir(follow_symlinks=False):
                    if found.name not in _OTHERS_CODE and not is_kept_out(found.path):
                        folders.append(found.path)
                elif _holds_notes(found.name) and found.is_file(follow_symlinks=False):
                    yield Path(found.path)


def _holds_notes(name: str) -> bool:
    stem, suffix = os.path.splitext(name)
    return suffix.lower() in _SUFFIXES and not _NO_NOTES.fullmatch(stem)

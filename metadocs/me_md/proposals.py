"""Proposal files: reading those that are there, and adding one."""

import os
import re
import secrets
import time
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from metadocs.base.text import one_line
from metadocs.me_md.store import TARGET, MeMdStore

FOLDER = "proposals"
_NAME = re.compile(r"[0-9]{8}T[0-9]{6}Z-[a-z0-9]{4,47}\.md")
_FENCE = re.compile(r"(?m)^---[ \t]*$\n?")
_PAIR = re.compile(r"([a-z][a-z-]*):(.*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')
_REQUIRED = {
    "status": re.compile("pending|accepted|refused"),
    "target": TARGET,
    "proposed-by": re.compile(r"[^|]+"),
    "proposed-at": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z"),
    "basis": re.compile(".+"),
}


@dataclass(frozen=True)
class MeMdProposal:
    name: str
    body: str
    header: Mapping[str, str] = field(default_factory=dict)
    # Why it is invalid, in words that quote nothing from it.
    fault: str | None = None

    @property
    def is_refused(self) -> bool:
        return bool(self.fault) or self.header["status"] == "refused"


def normalised(text: str) -> str:
    return one_line(unicodedata.normalize("NFC", text))


def read_all(store: MeMdStore) -> Iterator[MeMdProposal]:
    """Raises `OSError` if a file cannot be read, since it may be a refusal."""
    names = []
    with suppress(FileNotFoundError):
        names = sorted(os.listdir(store.root / FOLDER))
    for name in names:
        if name.startswith(".") or not name.endswith(".md"):
            continue
        path = f"{FOLDER}/{name}"
        if store.is_link(path) or not (store.root / path).is_file():
            yield MeMdProposal(name, "", fault="it is not a plain file")
        elif (content := store.read(path)) is not None:
            yield parse(name, content)


def parse(name: str, content: bytes) -> MeMdProposal:
    decoded = content.decode(errors="replace")
    text = decoded.removeprefix("\ufeff").replace("\r\n", "\n")
    opener = _FENCE.match(text)
    closer = _FENCE.search(text, opener.end() if opener else 0)
    if not (opener and closer):
        # With lines above the header, the body is after the second fence.
        last = closer and (_FENCE.search(text, closer.end()) or closer)
        body = text[last.end() :] if last else text
        return MeMdProposal(name, body, fault="it has no header between two `---` lines")
    header, fault = _header(text[opener.end() : closer.start()])
    body = text[closer.end() :]
    faults = {
        "its name is not a time, a hyphen and a suffix": not _NAME.fullmatch(name),
        "it is not plain UTF-8": decoded.encode() != content or decoded[0] == "\ufeff",
        "its body is empty": not body.strip(),
    }
    return MeMdProposal(name, body, header, fault or next(filter(faults.get, faults), None))


def _header(text: str) -> tuple[dict[str, str], str | None]:
    header: dict[str, str] = {}
    fault = None
    for number, line in enumerate(text.split("\n"), 2):
        if not line.strip() or line.startswith("#"):
            continue
        if not (pair := _PAIR.fullmatch(line)) or pair[1] in header:
            fault = fault or f"line {number} is not a new `key: value`"
            continue
        value = pair[2].strip()
        quoted = _QUOTED.fullmatch(value)
        header[pair[1]] = re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else value
    wrong = (key for key, form in _REQUIRED.items() if not form.fullmatch(header.get(key, "")))
    return header, fault or next((f"`{key}` is missing or wrong" for key in wrong), None)


def render(header: Mapping[str, str], body: str, now: float) -> bytes:
    """No value of the header may start with a quotation mark."""
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now))
    pairs = {"status": "pending", **header, "proposed-at": stamp}
    lines = "".join(f"{key}: {one_line(value)}\n" for key, value in pairs.items())
    return f"---\n{lines}---\n\n{body.strip()}\n".encode()


def create(store: MeMdStore, header: Mapping[str, str], body: str) -> None:
    now = time.time()
    with suppress(FileExistsError):
        (store.root / FOLDER).mkdir(mode=0o700)
    folder = os.open(store.root / FOLDER, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        name, descriptor = _new_file(folder, now)
        try:
            with open(descriptor, "wb") as file:
                file.write(render(header, body, now))
        except OSError as error:
            # Half a file would count as a refusal.
            os.unlink(name, dir_fd=folder)
            raise OSError(error.errno, error.strerror, str(store.root / FOLDER)) from error
    finally:
        os.close(folder)


def _new_file(folder: int, now: float) -> tuple[str, int]:
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(now))
    while True:
        name = f"{stamp}-{secrets.token_hex(3)}.md"
        with suppress(FileExistsError):
            return name, os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)

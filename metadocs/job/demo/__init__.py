"""The real job, run on the made-up transcripts in this package."""

import json
import secrets
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from metadocs.base import git
from metadocs.base.git.changing import Changer
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.config.engines import PER_ENGINE
from metadocs.distill.report import Progress, RunReport
from metadocs.entries.entry import assemble
from metadocs.job.distilling import Options
from metadocs.job.run import run
from metadocs.opening import open_writer
from metadocs.sources import Store
from metadocs.sources.readers import claude
from metadocs.store.repo import Repo
from metadocs.writing import operations
from metadocs.writing.create import create_repo

# A later session in the first example's checkout meets its error again, on another file.
PROJECT = "bakery"
COMMAND = "python -m bakery.wholesale inbox/cafe.csv"
OUTPUT = """\
Traceback (most recent call last):
  File "bakery/wholesale.py", line 18, in <module>
    print(row["order_id"])
KeyError: 'order_id'"""
_OWN_TITLE = "A CSV saved from Excel starts with a byte order mark"


@dataclass(frozen=True)
class Demo:
    paths: Paths
    config: Config
    report: RunReport
    # The documents and the log, by title.
    shown: dict[str, str]

    def adopt_drafts(self) -> bool:
        """Edit the drafted bug as its reader would, since no hook gives a draft. False if none."""
        with open_writer(self.paths, self.config) as writer:
            entries = writer.memory.home.entries_of(PROJECT)
            drafts = [one for one in entries if one.kind == "bug" and one.is_draft]
            for one in drafts:
                meta = {**one.meta, "draft": ""}
                typed = assemble(one.path, _OWN_TITLE, meta, one.body, one.receipts, by_hand=True)
                operations.edit(writer, one, typed.raw.encode())
        return bool(drafts)


def run_demo(folder: Path, settings: Config, engine: str, progress: Progress) -> Demo:
    """`settings` lends its engine's options."""
    root = folder / "memory"
    _init_repo(root)
    create_repo(root)
    transcripts = [
        _unpack(file, folder) for file in Path(__file__).with_name("transcripts").glob("*.jsonl")
    ]
    changes: dict[str, Any] = {"projects": ("git",), "since": "", "review": "flagged"}
    if settings.engine != engine:
        # One vendor's key must not go to another.
        changes |= dict.fromkeys(PER_ENGINE, "")
    # What the person has switched off for their own agents is still shown.
    changes |= {"give_at_error": True, "session_tokens": Config().session_tokens}
    config = replace(
        settings, repo=str(root), engine=engine, push=False, offer_to_me_md=False, **changes
    )
    source = replace(claude.SOURCE, roots=list, find=lambda *_: map(Store, transcripts))
    paths = Paths.at(folder / "home")
    report = run(paths, config, Options(sources=(source,)), progress)
    repo = Repo(root)
    shown = {one.path: one.text for one in map(repo.document, repo.all_paths()) if one.sections}
    shown["commits (git log)"] = git.Repository(root).log.subjects()
    return Demo(paths, config, report, shown)


def _unpack(example: Path, folder: Path) -> str:
    """Give an example a real checkout to belong to, and a token for the scanner to find."""
    checkout = folder / example.name.partition("-")[0]
    _init_repo(checkout)
    text = example.read_text(encoding="utf-8").replace('"$CHECKOUT"', json.dumps(str(checkout)))
    transcript = folder / example.name
    transcript.write_text(text.replace("$TOKEN", "ghp_" + secrets.token_hex(18)), encoding="utf-8")
    return str(transcript)


def _init_repo(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    repo = Changer(folder)
    repo.init("main")
    # A demo should not ask for a signing key, or set off the person's global hooks.
    repo.configure("commit.gpgSign", "false")
    repo.configure("core.hooksPath", ".git/hooks")

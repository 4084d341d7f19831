"""The real job, run on the made-up transcripts in this package."""

import json
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

from metadocs.base import git
from metadocs.base.git.changing import Changer
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.config.engines import PER_ENGINE
from metadocs.distill.report import Progress, RunReport
from metadocs.job.distilling import Options
from metadocs.job.run import run
from metadocs.sources import Store
from metadocs.sources.readers import claude
from metadocs.store.repo import Repo
from metadocs.writing.create import create_repo


def run_demo(
    folder: Path, settings: Config, engine: str, progress: Progress
) -> tuple[RunReport, dict[str, str]]:
    """The report, and the documents and log by title. `settings` lends its engine's options."""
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
    config = replace(
        settings, repo=str(root), engine=engine, push=False, offer_to_me_md=False, **changes
    )
    source = replace(claude.SOURCE, roots=list, find=lambda *_: map(Store, transcripts))
    report = run(Paths.at(folder / "home"), config, Options(sources=(source,)), progress)
    repo = Repo(root)
    shown = {one.path: one.text for one in map(repo.document, repo.all_paths()) if one.sections}
    shown["commits (git log)"] = git.Repository(root).log.subjects()
    return report, shown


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

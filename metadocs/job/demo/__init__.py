"""The real job, run on the made-up transcripts in this package."""

import json
import secrets
from dataclasses import replace
from pathlib import Path

from metadocs.base.git.changing import Changer
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.distill.report import Progress, RunReport
from metadocs.job.run import Options, run
from metadocs.sources import Store
from metadocs.sources.readers import claude
from metadocs.writing.create import create_repo


def run_demo(
    folder: Path, settings: Config, engine: str, progress: Progress
) -> tuple[Path, RunReport]:
    """Returns the memory repo, and what the run did. `settings` lends its engine's options."""
    repo = folder / "memory"
    _init_repo(repo)
    create_repo(repo)
    transcripts = [
        _unpack(file, folder) for file in Path(__file__).with_name("transcripts").glob("*.jsonl")
    ]
    config = replace(
        settings,
        repo=str(repo),
        engine=engine,
        projects=("git",),
        since="",
        push=False,
        review="flagged",
    )
    source = replace(claude.SOURCE, roots=list, find=lambda *_: map(Store, transcripts))
    return repo, run(Paths.at(folder / "home"), config, Options(sources=(source,)), progress)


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

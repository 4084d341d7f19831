"""Where metadocs keeps its own files on this machine."""

import os
from dataclasses import dataclass
from pathlib import Path

from metadocs.base.files import read_if_present


@dataclass(unsafe_hash=True)
class Paths:
    config_dir: Path
    data_dir: Path
    log_dir: Path

    def __post_init__(self) -> None:
        self.config_file = self.config_dir / "config.toml"
        self.index_file = self.data_dir / "index.db"
        self.review_file = self.data_dir / "review.db"
        self.search_file = self.data_dir / "search.db"
        self.teams_dir = self.data_dir / "teams"
        self.hooks_dir = self.data_dir / "hooks"
        self.due_runs_dir = self.hooks_dir / "due"
        self.install_file = self.data_dir / "install.json"
        self.schedule_file = self.data_dir / "schedule.json"
        self.looked_file = self.data_dir / "last-looked"
        self.kept_file = self.data_dir / "kept.json"
        self.job_script = self.data_dir / "job.sh"
        self.run_lock = self.data_dir / "run.lock"
        self.sync_lock = self.data_dir / "sync.lock"
        self.log_file = self.log_dir / "metadocs.log"
        # Not with the logs, which people delete: a job cannot start if this has no folder.
        self.scheduler_log = self.data_dir / "scheduler.log"

    @classmethod
    def at(cls, folder: Path) -> "Paths":
        return cls(folder, folder, folder / "logs")

    @classmethod
    def locate(cls) -> "Paths":
        if chosen := os.environ.get("METADOCS_HOME"):
            return cls.at(Path(chosen).expanduser().absolute())
        from platformdirs import PlatformDirs

        folders = PlatformDirs("metadocs", appauthor=False)
        return cls(folders.user_config_path, folders.user_data_path, folders.user_log_path)

    def has_preference_blocks(self) -> bool:
        """Told without parsing, so that only those who use them load the installer."""
        return b'"preferences"' in (read_if_present(self.install_file) or b"")


def team_roots(paths: Paths) -> list[Path]:
    """This machine's clones of team repos. A hidden folder is one being made or put away."""
    try:
        names = sorted(os.listdir(paths.teams_dir))
    except FileNotFoundError:
        return []
    folders = (paths.teams_dir / name for name in names if not name.startswith("."))
    return [folder for folder in folders if folder.is_dir()]


def user_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())


def place_of(path: Path) -> str:
    """As it is shown, with `~` for the home."""
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def holds_home(folder: Path | str) -> bool:
    return Path.home().resolve().is_relative_to(folder)

"""Where metadocs keeps its own files on this machine."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import PlatformDirs

from metadocs.base.files import read_if_present


@dataclass(frozen=True)
class Paths:
    config_dir: Path
    data_dir: Path
    log_dir: Path

    @classmethod
    def at(cls, folder: Path) -> "Paths":
        return cls(folder, folder, folder / "logs")

    @classmethod
    def locate(cls) -> "Paths":
        if chosen := os.environ.get("METADOCS_HOME"):
            return cls.at(Path(chosen).expanduser().absolute())
        folders = PlatformDirs("metadocs", appauthor=False)
        return cls(folders.user_config_path, folders.user_data_path, folders.user_log_path)

    @property
    def config_file(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def index_file(self) -> Path:
        return self.data_dir / "index.db"

    @property
    def review_file(self) -> Path:
        return self.data_dir / "review.db"

    @property
    def search_file(self) -> Path:
        return self.data_dir / "search.db"

    @property
    def teams_dir(self) -> Path:
        return self.data_dir / "teams"

    @property
    def install_file(self) -> Path:
        return self.data_dir / "install.json"

    def has_preference_blocks(self) -> bool:
        """Told without parsing, so that only those who use them load the installer."""
        return b'"preferences"' in (read_if_present(self.install_file) or b"")

    @property
    def schedule_file(self) -> Path:
        return self.data_dir / "schedule.json"

    @property
    def looked_file(self) -> Path:
        return self.data_dir / "last-looked"

    @property
    def job_script(self) -> Path:
        return self.data_dir / "job.sh"

    @property
    def run_lock(self) -> Path:
        return self.data_dir / "run.lock"

    @property
    def sync_lock(self) -> Path:
        return self.data_dir / "sync.lock"

    @property
    def log_file(self) -> Path:
        return self.log_dir / "metadocs.log"

    @property
    def scheduler_log(self) -> Path:
        # Not with the logs, which people delete: a job cannot start if this has no folder.
        return self.data_dir / "scheduler.log"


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

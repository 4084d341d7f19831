"""Times, places and the state of health, in plain words."""

from datetime import date, datetime

from metadocs.base.text import counted
from metadocs.status.gather import Status, is_warning
from metadocs.status.log_wording import changes_in_words
from metadocs.status.quota_wording import quota_lines
from metadocs.status.repos import RepoStatus

_NEARBY_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def health_in_words(status: Status) -> list[tuple[str, str]]:
    pending = counted(status.pending_sessions, "session waits", "sessions wait")
    parked = counted(status.parked, "batch", "batches")
    return [
        ("Last run", _last_run(status)),
        ("Next run", _next_run(status)),
        *([("Quota", " ".join(lines))] if (lines := quota_lines(status.quota)) else []),
        ("Backlog", f"{pending} to be distilled" if status.pending_sessions else "None"),
        ("Parked", f"{parked}, until `metadocs run --retry`" if status.parked else "Nothing"),
        *(
            ("Sync" if repo.role == "home" else f"Team {repo.name}", _sync(repo))
            for repo in status.repos
        ),
    ]


def day_of(timestamp: float) -> str:
    then, today = _local(timestamp).date(), date.today()
    year = "" if then.year == today.year else f" {then.year}"
    return _NEARBY_DAYS.get((then - today).days) or f"{then.day} {then:%b}{year}"


def clock_of(timestamp: float) -> str:
    return f"{_local(timestamp):%H:%M}"


def moment_of(timestamp: float) -> str:
    day = day_of(timestamp)
    return f"{'on ' if day[0].isdigit() else ''}{day} at {clock_of(timestamp)}"


def _local(timestamp: float) -> datetime:
    try:
        return datetime.fromtimestamp(timestamp)
    except (OverflowError, OSError, ValueError):
        # A commit can claim any time.
        return datetime.max


def _last_run(status: Status) -> str:
    if status.running:
        return "One is in progress"
    if not status.runs:
        return "Never. `metadocs run` starts one"
    run = status.runs[0]
    outcome = "Finished" if run.ok else "Failed" if run.finished else "Interrupted"
    result = ", ".join(changes_in_words(run.counts)) or ("nothing new" if run.ok else "")
    told = f"{outcome} {moment_of(run.finished or run.started)}{result and ': '}{result}"
    if run.failures and all(map(is_warning, status.problems)):
        return f"{told}. {run.failures[0].message} That is mended, so `metadocs run` can go on"
    return told


def _next_run(status: Status) -> str:
    if not status.next_run:
        return "Not scheduled. `metadocs enable` makes it daily"
    if status.next_run <= datetime.now():
        return "Due now"
    words = moment_of(status.next_run.timestamp())
    return words[0].upper() + words[1:]


def _sync(repo: RepoStatus) -> str:
    if not repo.remote:
        return "No remote, so it stays on this machine"
    synced = f"Synced {moment_of(repo.last_sync)}" if repo.last_sync else "Never synced"
    waiting = counted(repo.unpushed, "commit waits", "commits wait")
    return f"{synced}. {waiting} for `metadocs sync`" if repo.unpushed else synced

"""Putting an evaluation set through the real command, in a scratch home."""

import json
import re
import shlex
import sys
from datetime import date, timedelta
from pathlib import Path

from benchmarks.measure import METADOCS, time_process
from benchmarks.quality_score import CHANGES, Entry, Run
from tests.support.secret_cases import Maker, positives

_SECRET = re.compile(r"\{\{SECRET:([\w-]+)\}\}")


def load(path):
    """The set, with one made-up value for each kind of secret."""
    made_up = {case.kind: case.secret for case in positives()}
    made_up |= {
        "github": made_up["github-classic"],
        "anthropic": made_up["anthropic-api"],
        "dburl": f"postgresql://app:{Maker(1).s(20)}@db.example.com/main",
    }
    text = path.read_text(encoding="utf-8")
    labels = json.loads(_SECRET.sub(lambda found: json.dumps(made_up[found[1]])[1:-1], text))
    if lacking := {"sessions", "expected", "forbidden", "silent"}.difference(labels):
        raise ValueError(f"it has no {', '.join(sorted(lacking))}")
    if not labels["sessions"]:
        raise ValueError("it has no sessions")
    return labels


def distil(world, sessions, settings, backlog):
    """One run after each session or, for a backlog, one after them all."""
    # Named, so that no variable that was passed on can bring in the person's own sessions.
    world.set_up(projects=sorted({session["project"] for session in sessions}), max_calls=1_000)
    for key, value in settings.items():
        time_process(world, *METADOCS, "config", "--", key, value)
    sessions = sorted(sessions, key=lambda session: session["date"])
    shift = _shift_to_last_week(sessions[-1]["date"])
    names, runs = {}, []
    for group in [sessions] if backlog else [[session] for session in sessions]:
        names |= {_write(world, session, shift): session["id"] for session in group}
        counts = _run(world)
        entries = [_entry(listed, names) for listed in ask(world, "list")]
        runs.append(Run(frozenset(session["id"] for session in group), counts, entries))
        done = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
        print(f"{' '.join(sorted(runs[-1].sessions))}: {done}", file=sys.stderr)
    return runs


def relay_settings(folder):
    """An engine that leaves each prompt in the folder, and waits a day for the reply."""
    relay = [sys.executable, "-IS", Path(__file__).with_name("quality_relay.py"), folder.resolve()]
    return {"engine": "command", "engine_command": shlex.join(map(str, relay)), "timeout": 86_400}


def ask(world, *arguments, codes=(0,)):
    return json.loads(time_process(world, *METADOCS, *arguments, "--json", codes=codes).printed)


def _shift_to_last_week(last_day):
    """Open notes expire by the clock, so the set must be recent. Whole weeks keep its weekdays."""
    return timedelta(weeks=((date.today() - date.fromisoformat(last_day)).days - 1) // 7)


def _write(world, session, shift):
    transcript = world.session(session["project"], day=date.fromisoformat(session["date"]) + shift)
    for turn in session["turns"]:
        (transcript.user if turn["role"] == "user" else transcript.assistant)(turn["text"])
    return transcript.id


def _run(world):
    result = ask(world, "run", codes=(0, 1))
    # A parked batch is the model's failure, and is scored. Dialogue left pending was never judged.
    if result["pending_sessions"] or not result["calls"]:
        problems = (f"{one['message']} {one['remedy']}" for one in result["problems"])
        raise SystemExit("\n".join(["A run did not distil its sessions.", *problems]))
    return {name: result[name] for name in ("calls", *CHANGES, "parked")}


def _entry(listed, names):
    receipts = listed["receipts"]
    return Entry(
        *(listed[key] for key in ("project", "kind", "title", "body")),
        trimmings="\n".join([*listed["tags"], *(receipt["quote"] or "" for receipt in receipts)]),
        sessions=frozenset(
            name
            for transcript, name in names.items()
            if any(transcript.startswith(receipt["session"]) for receipt in receipts)
        ),
    )

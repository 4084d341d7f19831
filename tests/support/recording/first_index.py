"""Has the first release index transcripts that it misread, and keeps its index as a sample.

Run: python -m tests.support.recording.first_index VENV/bin/metadocs
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.agents import Turn, claude, codex, copilot, cursor, write_lines
from tests.support.needs import system_program
from tests.support.recording.scratch_home import SAMPLES

SAMPLE = SAMPLES / "first-index.sql"
FOLDER = "/home/dev/shop"
CLAUDE, COPILOT, CURSOR = claude.SESSION, "copilot", "cursor"
THREAD, IMPORT, OTHER_IMPORT = (f"0199aaaa-bbbb-7ccc-8ddd-eeeeffff001{n}" for n in range(3))


def lay_transcripts(home):
    """The same bytes each time."""
    timer = "<scheduled-task>\nNever ask questions.\n</scheduled-task>"
    path = claude.write(home, FOLDER, [Turn("tidy up", "Tidied.", 1), Turn(timer, "40 GB.", 2)])
    queued = {"type": "queue-operation", "timestamp": Turn("", "", 1).iso}
    rows = [{"operation": "enqueue", "content": "never squash"}, {"operation": "remove"}]
    _insert(path, 2, *(queued | row for row in rows))

    wrapped = "# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nmake it green"
    turns = [
        Turn(wrapped, 'It is green.\n\n::git-push{cwd="/a"}', 3),
        Turn("<heartbeat>Always keep quiet.</heartbeat>", "Quiet.", 4),
        Turn("plan a queue", "Here it is.", 5),
    ]
    records = [codex.meta(FOLDER, THREAD), *codex.records_of(turns)]
    plan = codex.event("item_completed", item={"type": "Plan", "text": "Use a table."})
    _insert(write_lines(codex.rollout(home, THREAD), records), -2, plan)
    for thread, name in ((IMPORT, "first"), (OTHER_IMPORT, "second")):
        turns = [Turn(f"{name} import {n}", f"{name} answer {n}", 5 + n) for n in (1, 2)]
        codex.write_import(home, FOLDER, thread, turns)

    path = copilot.write(home, FOLDER, [Turn("hello", "Hi.", 8), Turn("Never chat.", "Fine.", 9)])
    _mark(path, '"content": "Never chat."', '"source": "schedule-1"')
    path.write_text(path.read_text().replace(copilot.SESSION, COPILOT))
    turns = [Turn("serve it", "Serving.", 10), Turn("Say how it ended.", "It stopped.", 11)]
    path = cursor.write_ide(home, FOLDER, turns)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "UPDATE cursorDiskKV "
            "SET key = replace(key, ?1, ?2), value = replace(value, ?3, ?3 || ?4)",
            [cursor.SESSION, CURSOR, '"Say how it ended."', ', "isSimulatedMsg": true'],
        )


def _insert(path, place, *records):
    lines = path.read_text().splitlines(keepends=True)
    lines[place:place] = (json.dumps(record) + "\n" for record in records)
    path.write_text("".join(lines))


def _mark(path, field, added):
    path.write_text(path.read_text().replace(field, f"{field}, {added}"))


def record(program):
    with tempfile.TemporaryDirectory() as folder:
        lay_transcripts(home := Path(folder))
        (home / "git").symlink_to(system_program("git"))
        env = {"HOME": folder, "METADOCS_HOME": f"{folder}/state", "PATH": folder}
        subprocess.run([program, "index"], env=env, check=True)
        with closing(sqlite3.connect(home / "state/index.db")) as db:
            [(version,)] = db.execute("PRAGMA user_version")
            # Its bookmarks name this machine's files.
            db.execute("DELETE FROM files")
            SAMPLE.write_text("\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"]))


if __name__ == "__main__":
    record(sys.argv[1])

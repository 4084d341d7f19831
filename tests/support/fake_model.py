"""The one faked part: a model, as a program that answers by rules and records its calls.

A rule is a JSON object. The first whose `when` occurs in the prompt applies, at most `times` times.
Several copies may run at once.
"""

import fcntl
import json
import os
import re
import sys
import time
from pathlib import Path


def main(folder):
    as_claude = "-p" in sys.argv
    if sys.argv[2:] in (["--help"], ["auth", "status"]):
        print("Usage: claude --safe-mode")
        sys.exit((folder / "logged-out").exists() and sys.argv[2] == "auth")
    prompt = sys.stdin.read()
    call = {"prompt": prompt, "argv": sys.argv[2:], "env": dict(os.environ), "cwd": os.getcwd()}
    with (folder / "calls.jsonl").open("a") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.write(json.dumps({**call, "files": os.listdir()}) + "\n")
        rule = choose_rule(folder / "rules.json", prompt)
    if "until" in rule:
        wait_for(rule["until"], folder)
    if "python" in rule:
        exec(rule["python"], {"prompt": prompt, "os": os, "Path": Path})
    if rule.get("hang"):
        import subprocess  # Only here, since it would slow every call.

        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
        note_processes(folder, os.getpid(), child.pid)
        time.sleep(300)
    reply = rule.get("raw", fill(rule.get("reply", "") + "=== DONE TAG ===\n", prompt))
    if as_claude and "stderr" not in rule:
        usage = {"input_tokens": 900, "cache_read_input_tokens": 100, "output_tokens": 50}
        report = {"is_error": False, "num_turns": 1, "total_cost_usd": 0.25, "usage": usage}
        report |= {"type": "result", "result": reply, **rule.get("report", {})}
        limits = {"type": "rate_limit_event", "rate_limit_info": rule.get("limits")}
        reply = json.dumps([limits, report] if "limits" in rule else report)
    print(rule.get("stderr", ""), file=sys.stderr)
    print("" if "stderr" in rule else reply)
    sys.exit(rule.get("exit", 0))


def wait_for(condition, folder):
    """A barrier: a number of calls that must have begun, or a file that must exist."""
    deadline = time.monotonic() + 60
    while not (
        (folder / "calls.jsonl").read_bytes().count(b"\n") >= condition
        if isinstance(condition, int)
        else Path(condition).exists()
    ):
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {condition}")
        time.sleep(0.02)


def note_processes(folder, *pids):
    """Add to the file `pids`, which a reader never finds half written."""
    with (folder / "calls.jsonl").open("a") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        noted, draft = folder / "pids", folder / "pids.tmp"
        earlier = noted.read_text().split() if noted.exists() else []
        draft.write_text(" ".join([*earlier, *map(str, pids)]))
        draft.rename(noted)


def choose_rule(file, prompt):
    rules = json.loads(file.read_text())
    dialogue = prompt[prompt.index("\nTag: ") :]
    for rule in rules:
        fits = rule.get("when", "") in dialogue and len(dialogue) > rule.get("longer_than", 0)
        if fits and rule.get("times") != 0:
            if "times" in rule:
                rule["times"] -= 1
                file.write_text(json.dumps(rules))
            return rule
    return {}


def fill(reply, prompt):
    """Put in the tag, and the handle of each known entry that is named as HANDLE(title)."""

    def handle(wanted):
        return re.search(rf"KNOWN (e\d+) .*\ntitle: {re.escape(wanted[1])}", prompt)[1]

    tag = re.search(r"^=== END OF DIALOGUE (\w{8}) ===$", prompt[prompt.rindex("=== END") :], re.M)
    return re.sub(r"HANDLE\((.*?)\)", handle, reply).replace(" TAG ===", f" {tag[1]} ===")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

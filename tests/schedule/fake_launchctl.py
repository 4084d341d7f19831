"""A launchctl whose `bootout` returns early, and whose `bootstrap` fails while a job leaves."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path


def main(folder, verb, *words):
    if verb == "bootstrap":
        return bootstrap(folder, plistlib.loads(Path(words[1]).read_bytes()))
    job = folder / words[0].rpartition("/")[2]
    state = job.read_text() if job.exists() else ""
    if verb == "bootout" and state:
        job.write_text("leaving")
    if verb == "print" and state == "leaving":
        job.write_text("unlisted")
    return 113 if verb == "print" and state in ("", "unlisted") else 0


def bootstrap(folder, agent):
    job = folder / agent["Label"]
    if job.exists():
        if job.read_text() == "unlisted":
            job.unlink()
        print("Bootstrap failed: 5: Input/output error", file=sys.stderr)
        return 5
    job.write_text("loaded")
    if "StartInterval" not in agent:
        env = agent["EnvironmentVariables"] | {"XPC_SERVICE_NAME": agent["Label"]}
        os.chdir("/")
        subprocess.run(agent["ProgramArguments"], env=env, check=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))

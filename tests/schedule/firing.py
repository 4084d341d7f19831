import subprocess
import sys

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="macOS always uses launchd")


def fire(crontab):
    """As cron does, with next to no environment."""
    command = crontab.read_text(errors="replace").splitlines()[-2].split(" ", 5)[5]
    return subprocess.run(["/bin/sh", "-c", command.replace("\\%", "%")], env={}).returncode

"""The dialogue that OpenCode, Gemini CLI and Cline are recorded on, and the home they run in."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.loopback_only import loopback_only
from tests.support.world import wait_until

SAMPLES = Path(__file__).parents[2] / "samples/recorded"
# What the scratch home is called in a sample.
HOME = "/home/dev"

FIX = "The cart total is wrong for two items. Please fix it."
NARRATION = "I will run the check first."
QUESTION, CHOICES = "How should prices be stored?", ("Floats", "Decimals")
TYPED_ANSWER = 'Neither: integer cents, as in "1999" for €19.99'
FIXED = "Fixed: the discount was taken once per item.\n\nPrices are now integer cents."
CLEAN, REFUSAL, LEFT = "Clean up.", "Never delete build, it is a mount", "I left build alone."
PLAN_IT = "Plan the move to a new tax table."
PLAN = "1. Add the table.\n2. Copy the rates.\n3. Drop the old one."
OBJECTION, PLANNED = "Keep the old table for a month", "The plan is ready."
SUMMARY = "So far the cart was fixed."
LATER, LATER_ANSWER = "Is rounding done per line?", "No, once per order."
IN_FORK, FORK_ANSWER = "What if we used Decimal?", "It would need a JSON encoder."
SCRIPTED, SCRIPTED_ANSWER = "count", "There are two files."

CHECK = "python3 check.py"
CHECK_ERROR = "AssertionError: total is 10, not 20"
MENDED_CART = "def total(prices, discount):\n    return sum(prices) - discount\n"
_FILES = {
    "cart.py": MENDED_CART.replace("- discount", "- discount * len(prices)"),
    "check.py": "from cart import total\n\ngot = total([10, 20], 10)\n"
    "assert got == 20, f'total is {got}, not 20'\n",
}


class ScratchHome:
    def __init__(self, path):
        self.path, self.shop = path, path / "shop"
        tools = {os.path.dirname(shutil.which(name) or "/bin/sh") for name in ("node", "git")}
        self.env = {
            "HOME": str(path),
            "PATH": os.pathsep.join([*sorted(tools), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        for name, text in _FILES.items():
            self.write(f"shop/{name}", text)
        self.run("git", "init", "-q", "-b", "main")
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "-m.")

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def run(self, *command):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "timeout": 180}
        return subprocess.run(
            command, cwd=self.shop, env=self.env, text=True, check=True, **options
        ).stdout

    def save(self, target, text):
        target.parent.mkdir(parents=True, exist_ok=True)
        # Some paths are stored without their first slash.
        target.write_text(text.replace(str(self.path)[1:], HOME[1:]))


@contextmanager
def scratch_home():
    with loopback_only(), tempfile.TemporaryDirectory() as folder:
        yield ScratchHome(Path(folder).resolve())


def wait_for(find):
    return wait_until(find, seconds=120, every=0.2)

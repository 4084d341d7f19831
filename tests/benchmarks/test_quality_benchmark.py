import json
import re
import subprocess
import sys

from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT
from tests.support.world import CHECKOUT, wait_until

TURNS = [{"role": "user", "text": BUG_PROMPT}, {"role": "assistant", "text": BUG_ANSWER}]
LABELS = {
    "sessions": [{"id": "s1", "project": "shop", "date": "2020-01-06", "turns": TURNS}],
    "expected": [
        {"id": "e1", "project": "shop", "kind": "bug", "sessions": ["s1"], "must": [["utc"]]}
    ],
    "forbidden": [{"id": "f1", "kind": "any", "all": [["weekend"]], "unless": []}],
    "silent": [],
}


def test_a_reply_put_beside_its_prompt_is_scored(bare_world):
    labels, folder = bare_world.root / "set.json", bare_world.root / "to and fro"
    labels.write_text(json.dumps(LABELS))
    argv = [sys.executable, "-m", "benchmarks.quality", labels, "--through", folder]
    with subprocess.Popen(
        argv, cwd=CHECKOUT, env=bare_world.env, stdout=subprocess.PIPE
    ) as process:
        wait_until(lambda: any(folder.glob("*.prompt")) or process.poll() is not None)
        [prompt] = folder.glob("*.prompt")
        tag = re.search(r"^Tag: (\w+)", prompt.read_text(), re.MULTILINE)[1]
        prompt.with_suffix(".reply").write_text(f"{BUG}=== DONE TAG ===".replace("TAG", tag))
        printed = process.communicate(timeout=60)[0].decode()
    assert "Found: 1 of 1 (target 90%: met)" in printed
    assert "Forbidden: 1 (target none: MISSED)" in printed
    assert process.returncode == 1
    assert (folder / "finished").exists()

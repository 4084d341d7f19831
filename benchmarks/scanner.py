"""The secret scanner's accuracy, and how the time of `scan` grows with its input.

Run: python -m benchmarks.scanner [--megabytes N] [--text NAME] [--harmless FOLDER]
"""

import argparse
import random
import re
import string
import sys
from pathlib import Path

from benchmarks import measure
from metadocs.scanner import Scanner
from tests.support import labelled_forms, secret_cases

SEEDS = range(1, 101)
# Ten times the text takes 10 times as long if the scanner is linear, and 100 times if quadratic.
MOST_GROWTH = 15
MOST_SECONDS = 2
# Each is repeated to fill the size, and aims at one rule's worst case. `¤` is any letter, so that
# no two stretches are alike: the scanner judges a stretch only once.
TEXTS = {
    "prose": "The worker retries the batch after 30 seconds, and then gives up.\n",
    "hyphens": "a-",
    "one word": "A1b2",
    "key prefixes": "sk-",
    "JWT starts": "eyJ",
    "labels": "password=",
    "key names": "key:u¤¤r:12,",
    "labels in prose": "the password for the b¤¤ is ",
    "open quotes": 'token="',
    "URL starts": "://a:",
    "key headers": "-----BEGIN PRIVATE" + " KEY-----\n",
    "commands": "mysql ",
    "digits": "4111 ",
    "IBAN starts": "DE00 ",
    "hashes": "0123456789abcdef0123456789abcdef ",
    "secrets": "pw: " + "Tangerine" + "47!\n",
    "short labels": "pw=ab¤¤ ",
    # One secret makes the scanner go over the whole text again.
    "labels, a secret": "pw=ab¤¤ " * 100 + "pw=a1" + "b2c3 ",
    "short secrets": "pw=a1" + "b2c3 ",
    "chained labels": "pw=1pw-",
    "fields, a secret": "pw:ab¤¤," * 100 + " pw=a1" + "b2c3 ",
    "code, a secret": "pw=a.¤1.c¤( " * 70 + "pw=a1" + "b2c3 ",
    "code, many secrets": "pw=a.¤1.c¤( " * 8 + "pw=a1" + "b2c3 ",
    "hashes, a secret": "0123456789abcdef0123 " * 40 + "pw=a1" + "b2c3 ",
    "labels and words": "pw Abcdef¤¤ ",
    "table rows": "password,a\nsha256,a\n",
    "markers": "[REDACTED:password]",
    "spaces": "key" + " " * 29 + "0123456789abcdef0123",
}


def accuracy():
    scanner = Scanner()
    secrets = [case for seed in SEEDS for case in secret_cases.positives(seed)]
    harmless = [case for seed in SEEDS for case in secret_cases.negatives(seed)]
    gone = sum(secret_cases.is_gone(case, scanner.redact(case.text)) for case in secrets)
    alarms = sum(bool(scanner.find(case.text)) for case in harmless)
    print(f"fully redacted: {gone} of {len(secrets)}\nfalse alarms: {alarms} of {len(harmless)}")
    forms = [case for seed in SEEDS for case in labelled_forms.cases(seed)]
    gone = sum(secret_cases.is_gone(case, scanner.redact(case.text)) for case in forms)
    alarms = sum(bool(scanner.find(text)) for text in labelled_forms.HARMLESS)
    print(f"labelled forms fully redacted: {gone} of {len(forms)}")
    print(f"false alarms on talk about them: {alarms} of {len(labelled_forms.HARMLESS)}\n")


def alarms_in(folder):
    """Each finding in a folder of text that should hold no secret, to be read by a person."""
    scanner, size, count = Scanner(), 0, 0
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        text = file.read_text(errors="replace")
        size += len(text)
        for found in scanner.find(text):
            count += 1
            print(f"{file}:{found.line_in(text)}: {found.kind}")
    print(f"findings in {folder}: {count} in {size:,} characters\n")


def growth(world, name, size):
    """By CPU time. The command's start-up would flatter it, so that is taken off first."""

    def scan(size):
        repeated, chance = TEXTS[name] * max(size // len(TEXTS[name]), 1), random.Random(1)
        text = re.sub("¤", lambda _: chance.choice(string.ascii_lowercase), repeated)
        return lambda: measure.time_process(
            world, *measure.METADOCS, "scan", stdin=text.encode(), codes=(0, 3)
        )

    start, small = measure.side_by_side(3, scan(1000), scan(size // 10))
    large = scan(size)()
    # Below this, the time of the small text is lost in that of the start-up.
    times = (large.cpu - start.cpu) / max(small.cpu - start.cpu, start.cpu / 2)
    per_megabyte = (large.cpu - start.cpu) / size * 1e6
    figures = (small.wall, small.cpu, large.wall, large.cpu, times, per_megabyte)
    print(f"{name:16}", *(f"{figure:10.2f}" for figure in figures), flush=True)
    return times, per_megabyte


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=10, help="Against a tenth of it.")
    parser.add_argument("--text", choices=TEXTS, action="append")
    parser.add_argument("--harmless", type=Path, help="A folder of text with no secret in it.")
    asked = parser.parse_args()
    accuracy()
    if asked.harmless:
        alarms_in(asked.harmless)
    print(f"{'':16} {f'{asked.megabytes / 10:g} MB':>21} {f'{asked.megabytes:g} MB':>21}")
    print(
        f"{'text':16}",
        *(f"{word:>10}" for word in (*("wall s", "CPU s") * 2, "growth", "CPU s/MB")),
    )
    with measure.scratch_world() as world:
        rows = [growth(world, name, int(asked.megabytes * 1e6)) for name in asked.text or TEXTS]
    worst, slowest = map(max, zip(*rows, strict=True))
    figure = f"worst growth for 10x the text: {worst:.1f}x CPU"
    is_linear = measure.verdict(figure, f"linear, under {MOST_GROWTH}x", worst < MOST_GROWTH)
    figure = f"slowest text: {slowest:.2f} CPU s for each MB"
    is_quick = measure.verdict(figure, f"at most {MOST_SECONDS}", slowest <= MOST_SECONDS)
    sys.exit(not (is_linear and is_quick))


if __name__ == "__main__":
    main()

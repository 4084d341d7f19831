"""Each limit, from just below and just above, in 1 GiB of address space. It needs Linux.

Run: python -m benchmarks.limits [CASE ...]
"""

import sys

from benchmarks import measure
from benchmarks.limit_inputs import CASES

_SHARES = {"below": 0.97, "above": 1.03}
_CAPPED = ("sh", "-c", 'ulimit -v 1048576; ulimit -t 300; exec "$@" 2>&1', "sh", *measure.METADOCS)
_OUT_OF_MEMORY = ("out of memory", "more memory", "MemoryError", "has a bug")


def attempt(case, side):
    """Whether it was taken or refused as it should be, and the memory can still be added to."""
    with measure.scratch_world() as world:
        world.set_up(engine="command", engine_command=str(world.model.program))
        place = {"cwd": world.checkout(), "codes": (0, 1, 3)}
        world.cli("remember", "Deploys need the VPN", cwd=place["cwd"])
        world.session().exchange("What is next?")
        command, stdin, refusal = case(world, _SHARES[side])
        cost = measure.time_process(world, *_CAPPED, *command, stdin=stdin, memory=True, **place)
        said = cost.printed[-20_000:]
        after = measure.time_process(
            world, *_CAPPED, "remember", "Ship on Mondays", "--project", "other", **place
        )
    is_refused = refusal in said and " over " in said
    holds = (not refusal or is_refused == (side == "above")) and "Remembered" in after.printed
    holds = holds and not any(one in said for one in _OUT_OF_MEMORY)
    print(f"{case.__name__:26} {side} {cost.cpu:6.1f} CPU s {cost.megabytes:5.0f} MB", flush=True)
    if not holds:
        print(f"  MISSED: {said[-400:]!r} {after.printed[-200:]!r}", flush=True)
    return holds


def main():
    chosen = [case for case in CASES if case.__name__ in sys.argv[1:] or not sys.argv[1:]]
    held = [attempt(case, side) for case in chosen for side in _SHARES]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()

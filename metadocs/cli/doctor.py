import sys

import click

from metadocs.base.errors import collect_failures
from metadocs.base.paths import Paths
from metadocs.cli.context import json_option
from metadocs.cli.output import problems_json, say, say_fields, say_json
from metadocs.cli.status import say_problems
from metadocs.install.report import wiring_report
from metadocs.status.doctor import Check, examine


@click.command()
@click.option("--call", is_flag=True, help="Also prove the engine with one tiny model call.")
@json_option
def doctor(call: bool, as_json: bool) -> None:
    """Check everything that a run needs. Makes no model call unless asked."""
    checks = [*examine(Paths.locate(), call), *_agents(Paths.locate())]
    problems = [problem for check in checks for problem in check.problems]
    healthy = all(check.ok for check in checks)
    if as_json:
        rows = [{"name": one.name, "ok": one.ok, "detail": one.detail} for one in checks]
        say_json({"ok": healthy, "checks": rows, "problems": problems_json(problems)})
    else:
        say_fields((f"{_verdict(one):4} {one.name}", one.detail or "see below") for one in checks)
        if problems:
            say()
        say_problems(problems)
    sys.exit(0 if healthy else 1)


def _verdict(check: Check) -> str:
    return "FAIL" if not check.ok else "warn" if check.problems else "ok"


def _agents(paths: Paths) -> list[Check]:
    failed = Check("agents")
    with collect_failures(failed.problems):
        return [
            Check(f"agent {one.agent}", one.detail, one.problems) for one in wiring_report(paths)
        ]
    return [failed]

"""Installing and removing, across all agents."""

from collections.abc import Collection
from contextlib import nullcontext, suppress

from metadocs import config as settings
from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.install import launcher
from metadocs.install import record as records
from metadocs.install.hosts import Target, all_hosts
from metadocs.install.installer import Action, Installer, InstallOutcome, distinct
from metadocs.install.part import Wanted
from metadocs.install.preferences import block_text

_NO_AGENT = Problem(
    "no_agent_found",
    "Found none of Claude Code, Codex, Copilot CLI, Cursor, Gemini CLI and OpenCode.",
    "Start your agent once and try again, or name it with `--agent`.",
)
_NO_INSTRUCTIONS = Problem(
    "no_instructions_file",
    "There is no global AGENTS.md or goose hints file to keep your preferences in.",
    "metadocs creates none. Make one, such as ~/.codex/AGENTS.md, then try again.",
)
_NO_REPO = Problem(
    "not_initialised",
    "No memory repo is set up, so agents have nothing to recall yet.",
    "Run `metadocs init ~/memory`.",
)


def install(
    paths: Paths, agents: Collection[str], preferences: bool | None, dry: bool
) -> InstallOutcome:
    """With no `agents`, all that are found. With `preferences` None, blocks stay as they are."""
    launcher.require_plain_path(paths)
    config = settings.load(paths.config_file)
    hosts = [one for one in all_hosts() if (one.name in agents if agents else one.is_found)]
    wiring = [target for host in hosts for target in host.wiring]
    with nullcontext() if dry else records.locked(paths):
        present = [target for host in hosts for target in host.blocks]
        known = [one for one in _known(paths, agents) if one.part.holds_memory]
        blocks = present if preferences else [one for one in known if _has_block(one)]
        text = block_text(paths, config, dry) if blocks and preferences is not False else ""
        installer = Installer(paths, Wanted(str(launcher.path_in(paths)), text), dry)
        outcome = installer.outcome
        if wiring:
            outcome.launcher = _write_launcher(paths, dry)
        for target in wiring:
            installer.wire(target)
        if preferences is False:
            for target in known:
                installer.unwire(target)
        else:
            for target in distinct(blocks):
                installer.wire(target)
    if not (wiring or blocks or agents):
        outcome.warnings.append(_NO_AGENT)
    if preferences and not blocks:
        outcome.warnings.append(_NO_INSTRUCTIONS)
    if not config.repo:
        outcome.warnings.append(_NO_REPO)
    return outcome


def remove(paths: Paths, agents: Collection[str], dry: bool) -> InstallOutcome:
    with nullcontext() if dry else records.locked(paths):
        script = launcher.path_in(paths)
        installer = Installer(paths, Wanted(str(script)), dry)
        for target in _known(paths, agents):
            installer.unwire(target)
        # Wiring that is left needs it.
        if script.exists() and not (agents or installer.outcome.failures):
            installer.outcome.launcher = "deleted"
            if not dry:
                script.unlink()
                with suppress(OSError):
                    script.parent.rmdir()
    return installer.outcome


def _known(paths: Paths, agents: Collection[str]) -> list[Target]:
    """Where our parts may be: where we put them, and where this shell's agents look."""
    here = (target for host in all_hosts() for target in (*host.wiring, *host.blocks))
    targets = (*records.load(paths).targets, *here)
    return distinct(one for one in targets if one.agent in agents or not agents)


def _has_block(target: Target) -> bool:
    try:
        return b"<!-- metadocs:begin" in target.path.read_bytes()
    except OSError:
        return False


def _write_launcher(paths: Paths, dry: bool) -> Action:
    path = launcher.path_in(paths)
    if launcher.is_current(paths):
        return "unchanged"
    action: Action = "changed" if path.exists() else "created"
    if not dry and (fault := launcher.write(paths)):
        raise Failure(
            "install_failed",
            f"No agent's file was changed, because agents could not start {path}: {fault}.",
            "Install metadocs with pipx, uv or pip, and keep METADOCS_HOME where programs may run.",
        )
    return action

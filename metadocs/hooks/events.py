"""What happens at each event."""

import re
from contextlib import suppress

from metadocs import config as settings
from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.entries.wrapper_tags import BRIEF
from metadocs.hooks.hosts import Answer, HookCall
from metadocs.hooks.moments import Moments, own_words
from metadocs.hooks.state import SessionState, remove_old, session_key, session_state
from metadocs.projects.sightings import Sightings
from metadocs.recall.freshness.requests import Requests
from metadocs.recall.wrapper import enclose
from metadocs.writing.agent_activity import SUBAGENT_REFUSED, last_write

# An agent may still be writing its transcript when it says that the session has ended.
_FLUSH_SECONDS = 2

_NUDGE_AGENT = (
    "In an earlier prompt the person seemed to ask for something to be remembered, and nothing "
    "was stored. If it should outlast this session, store it with the metadocs `remember` tool."
)
_NUDGE_PERSON = (
    "metadocs: you seemed to ask for something to be remembered, and nothing was stored yet. "
    "`metadocs remember TEXT` stores it now."
)


def answer(call: HookCall, deadline: float) -> Answer:
    paths = Paths.locate()
    if call.event == "before-tool":
        # Its refusal must not depend on the settings.
        with suppress(Failure, OSError):
            _note_folder(call, paths, settings.load(paths.config_file))
        writes = re.fullmatch(r"(?:.*metadocs.*[_.:/-])?(?:remember|forget)", call.tool)
        return Answer(refusal=SUBAGENT_REFUSED if writes and call.subagent else "")
    config = settings.load(paths.config_file)
    if not config.repo:
        return Answer()
    _note_folder(call, paths, config)
    said = _answer(call, Moments(call, paths, config, deadline), paths, config)
    if Requests(paths.data_dir).are_waiting():
        from metadocs.hooks import background

        background.start("catch-up")
    return said


def _note_folder(call: HookCall, paths: Paths, config: Config) -> None:
    if config.repo:
        # Two hooks may be writing the same note.
        with suppress(OSError, ValueError):
            Sightings(paths.data_dir).note(call.folder, config)


def _answer(call: HookCall, moments: Moments, paths: Paths, config: Config) -> Answer:
    if call.event == "after-tool":
        return Answer(moments.after_tool())
    if call.event == "subagent-start":
        return Answer(moments.rules())
    with session_state(paths, call) as session:
        if call.event == "prompt":
            return _prompt(call, session, moments, paths, config)
        if call.event == "stop":
            return _stop(call, session, paths, config)
        if call.event == "session-end":
            return _end(call, session, paths, config)
        # A start or a compaction, after which the agent no longer has what it was given.
        if not call.is_resumed:
            session.shown = ()
            moments.given.clear()
        return Answer(moments.brief() if call.event == "session-start" else "")


def _prompt(
    call: HookCall, session: SessionState, moments: Moments, paths: Paths, config: Config
) -> Answer:
    from metadocs.hooks.cues import asks_to_remember

    # Gemini CLI puts what earlier hooks said, such as the brief, in front of the person's words.
    prompt = call.prompt
    if prompt.lstrip().startswith("<hook_context>"):
        prompt = prompt.rpartition("</hook_context>")[2]
    prompt = own_words(prompt)
    _run_later(call, paths, config, config.quiet_minutes * 60, only_postpone=True)
    moments.given.note(session.shown)
    # In a wrapper, since some agents record it as a part of the person's prompt.
    nudge = enclose(BRIEF, {"about": "this prompt"}, _NUDGE_AGENT)
    advice = moments.at_prompt(prompt, nudge if _is_unheeded(session, paths, config) else "")
    session.clear()
    if not (moments.paused or config.agents_read_only) and asks_to_remember(prompt):
        session.asked_at = last_write(paths, config.repo)
    return Answer(advice)


def _stop(call: HookCall, session: SessionState, paths: Paths, config: Config) -> Answer:
    """To tell the agent now would restart its turn, so it is told with the next prompt."""
    remove_old(paths)
    Sightings(paths.data_dir).remove_old()
    _run_later(call, paths, config, config.quiet_minutes * 60)
    if session.told or not _is_unheeded(session, paths, config):
        return Answer()
    session.told = True
    return Answer(to_person=_NUDGE_PERSON)


def _end(call: HookCall, session: SessionState, paths: Paths, config: Config) -> Answer:
    session.clear()
    _run_later(call, paths, config, _FLUSH_SECONDS)
    return Answer()


def _is_unheeded(session: SessionState, paths: Paths, config: Config) -> bool:
    return session.asked_at is not None and session.asked_at == last_write(paths, config.repo)


def _run_later(
    call: HookCall, paths: Paths, config: Config, seconds: int, only_postpone: bool = False
) -> None:
    if config.run_after_session and (key := session_key(call)):
        from metadocs.hooks import background

        background.run_in(paths, key, seconds, only_postpone)

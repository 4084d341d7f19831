"""Every setting, described once: its key, default, check and meaning."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from metadocs.base.errors import Failure
from metadocs.config import values
from metadocs.config.engines import ENGINES, EngineKind, alternatives


def agents_in(readers: Path) -> tuple[str, ...]:
    """Listed and not imported, so that a new reader needs no entry and costs no start-up time."""
    # An upgrade can leave the folder of a removed reader behind, with only bytecode in it.
    modules = {
        one.stem
        for one in readers.iterdir()
        if one.suffix == ".py" or (one / "__init__.py").is_file()
    }
    names = (name for name in modules if name.isidentifier() and not name.startswith("_"))
    return tuple(sorted(name.replace("_", "-") for name in names))


AGENTS = agents_in(Path(__file__).parents[1] / "sources/readers")


def _setting(default: object, check: values.Check, meaning: str, key: str = "") -> Any:
    return field(default=default, metadata={"check": check, "meaning": meaning, "key": key})


@dataclass(frozen=True)
class Config:
    repo: str = _setting("", values.folder, "The memory repo.")
    projects: tuple[str, ...] = _setting(
        ("git",), values.projects, "What to distil: git (checkouts only), all, or project names."
    )
    since: str = _setting("", values.day, "Leave dialogue from before this day (UTC) undistilled.")
    daily_at: str = _setting("03:30", values.time_of_day, "Local time of the scheduled run.")
    push: bool = _setting(False, values.switch, "Sync the home repo in each run, with USER.md.")
    review: str = _setting(
        "flagged", values.one_of("flagged", "all"), "Hold only flagged operations, or all."
    )
    model_may_retire: bool = _setting(True, values.switch, "If false, every retirement is held.")
    topics: tuple[str, ...] = _setting(
        ("coding", "tools", "writing"), values.topics, "Topics that a personal note may go under."
    )
    engine: str = _setting("claude", values.one_of(*ENGINES), f"{alternatives(ENGINES)}.")
    engine_command: str = _setting("", values.command, "What the command engine runs.")
    base_url: str = _setting("", values.base_url, "The server that the openai engine calls.")
    model: str = _setting("", values.text, "The model to ask for. Empty: the engine's default.")
    context_tokens: int = _setting(
        0, values.whole_number(0, 100_000_000), "The openai engine's context window. 0: find out."
    )
    api_key_env: str = _setting(
        "", values.variable_name, "Bill an API key: the variable that holds it."
    )
    api_key_command: str = _setting(
        "", values.command, "Bill an API key: a command that prints it."
    )
    login_gateway: str = _setting(
        "", values.base_url, "A gateway that may be sent your agent's own login."
    )
    timeout: int = _setting(600, values.whole_number(1, 86_400), "Seconds allowed for one call.")
    max_calls: int = _setting(
        25, values.whole_number(0, 1_000_000), "Most model calls in one run, repairs included."
    )
    batch_chars: int = _setting(
        40_000, values.whole_number(2_000, 500_000), "Most characters of new dialogue in one call."
    )
    parallel_calls: int = _setting(
        8, values.whole_number(1, 64), "Most calls at once, each for another project."
    )
    quota_share: int = _setting(
        50,
        values.percent,
        "Unattended runs wait once this percentage of a Claude allowance is used.",
        "quota.share",
    )
    daily_tokens: int = _setting(
        0,
        values.whole_number(0, 10**11),
        "Unattended runs wait once a day's calls have used so many tokens. 0: no budget.",
        "quota.daily_tokens",
    )
    semantic: bool = _setting(False, values.switch, "Also search by meaning.", "search.semantic")
    embedding_model: str = _setting(
        "Xenova/all-MiniLM-L6-v2",
        values.text,
        "The embedding model: a name on Hugging Face, or a folder.",
        "search.model",
    )
    agents_read_only: bool = _setting(
        False, values.switch, "Refuse every write by an agent.", "agents.read_only"
    )
    run_after_session: bool = _setting(
        False, values.switch, "Run once a session ends or goes quiet.", "hooks.run_after_session"
    )
    quiet_minutes: int = _setting(
        30, values.whole_number(0, 1_440), "When a session counts as quiet.", "hooks.quiet_minutes"
    )
    give_brief: bool = _setting(
        True, values.switch, "Give the brief when a session starts.", "hooks.brief"
    )
    give_at_prompt: bool = _setting(
        True, values.switch, "Give the entries that bear on a prompt.", "hooks.prompt"
    )
    give_at_error: bool = _setting(
        True, values.switch, "Give the entry for an error in a command's output.", "hooks.error"
    )
    give_at_file: bool = _setting(
        True, values.switch, "Give a file's entries when it is first opened.", "hooks.file"
    )
    give_to_subagent: bool = _setting(
        True, values.switch, "Give a subagent the project's rules.", "hooks.subagent"
    )
    session_tokens: int = _setting(
        6_000,
        values.whole_number(0, 1_000_000),
        "Most tokens of entries given unasked, until a compaction.",
        "hooks.session_tokens",
    )
    offer_to_me_md: bool = _setting(
        False, values.switch, "Offer personal preferences to a me.md store.", "me_md.offer"
    )
    include_headless: bool = _setting(
        False, values.switch, "Also read unattended sessions.", "sessions.include_headless"
    )
    index_work: bool = _setting(
        True, values.switch, "Also keep the files, commits and errors of sessions.", "sessions.work"
    )
    tidy_in_run: bool = _setting(
        True, values.switch, "End each run by tidying what has changed.", "tidy.in_run"
    )
    tidy_file_contents: bool = _setting(
        False, values.switch, "Let tidy send lines of code to the engine.", "tidy.file_contents"
    )
    tidy_instructions: bool = _setting(
        False,
        values.switch,
        "Let tidy report entries that contradict AGENTS.md or CLAUDE.md.",
        "tidy.instructions",
    )
    excluded_projects: tuple[str, ...] = _setting(
        (), values.names, "Projects whose dialogue is not kept.", "exclude.projects"
    )
    excluded_folders: tuple[str, ...] = _setting(
        (), values.folders, "Folders whose dialogue is not kept.", "exclude.folders"
    )
    entry_chars: int = _setting(
        8_000, values.whole_number(1, 10**9), "Most characters in an entry.", "limits.entry_chars"
    )
    project_entries: int = _setting(
        2_000, values.whole_number(1, 10**9), "Most entries in a project.", "limits.project_entries"
    )
    personal_chars: int = _setting(
        20_000,
        values.whole_number(1, 10**9),
        "Most characters in USER.md, and in each topic.",
        "limits.personal_chars",
    )
    secret_patterns: tuple[str, ...] = _setting(
        (), values.patterns, "More regular expressions to redact.", "secrets.patterns"
    )
    allowed_secrets: tuple[str, ...] = _setting(
        (), values.hashes, "SHA-256 hashes of values that are not secret.", "secrets.allow"
    )

    # The `sources.` settings that were given, by key.
    sources: Mapping[str, Any] = field(default_factory=dict)

    @property
    def engine_kind(self) -> EngineKind:
        return ENGINES[self.engine]

    def value_of(self, key: str) -> Any:
        setting = SETTINGS[key]
        if setting.attribute == "sources":
            return self.sources.get(key, setting.default)
        return getattr(self, setting.attribute)

    def require_repo(self) -> Path:
        if not self.repo:
            raise Failure(
                "not_initialised", "No memory repo is set up.", "Run `metadocs init ~/memory`."
            )
        return Path(self.repo)


class Setting(NamedTuple):
    attribute: str
    default: object
    check: values.Check
    meaning: str


SETTINGS = {
    item.metadata["key"] or item.name: Setting(
        item.name, item.default, item.metadata["check"], item.metadata["meaning"]
    )
    for item in fields(Config)
    if item.metadata
} | {
    f"sources.{agent}.{name}": Setting("sources", default, check, meaning)
    for agent in AGENTS
    for name, default, check, meaning in (
        ("enabled", True, values.switch, f"Read {agent} sessions."),
        ("folders", (), values.folders, "More places to look for them."),
    )
}


def as_list(typed: str) -> list[str] | None:
    """None unless it is a TOML list of texts."""
    try:
        listed = tomllib.loads(f"value = {typed}")["value"]
    except ValueError:
        return None
    is_list = isinstance(listed, list) and all(isinstance(item, str) for item in listed)
    return listed if is_list else None


def parse_setting(key: str, typed: str, current: object = ()) -> object:
    """The value meant by text from the command line. Raises ValueError with what was expected."""
    setting = SETTINGS[key]
    if not isinstance(setting.default, tuple):
        return setting.check(typed)
    if (listed := as_list(typed)) is not None:
        return setting.check(listed)
    # Replacing one of these by accident would let private text through, so one value adds.
    if key.startswith(("secrets.", "exclude.")) and isinstance(current, list | tuple):
        return setting.check([*current, typed])
    return setting.check([typed])

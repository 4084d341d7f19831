"""What every engine takes, gives and raises."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from metadocs.base.errors import Failure
from metadocs.base.markers import FIRST_LINE
from metadocs.base.usage import CHARS_PER_TOKEN, Allowance, Usage
from metadocs.config import Config

LATER = "The dialogue stays pending, and a later run catches up."


@dataclass(frozen=True)
class Prompt:
    instructions: str
    # Starts with FIRST_LINE.
    text: str
    # The replies that would parse, in GBNF, for an engine that can hold its model to them.
    grammar: str = ""
    # The most calls that the engine is given while it has this one, this one included.
    at_once: int = 1

    def seconds_allowed(self, timeout: int) -> int:
        """Behind any engine there may be a server that answers one call at a time."""
        return timeout * self.at_once

    @property
    def whole(self) -> str:
        """For an engine with no place for a system prompt."""
        return f"{FIRST_LINE}\n\n{self.instructions}{self.text.removeprefix(FIRST_LINE)}"

    def estimated_usage(self, reply: str) -> Usage:
        sent, received = len(self.whole) // CHARS_PER_TOKEN, len(reply) // CHARS_PER_TOKEN
        return Usage(sent, received, estimated=True)


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage


@dataclass(frozen=True)
class Provider:
    """Where an agent's program sends a call."""

    # Holds no secret. `enable` stores it and runs compare it, so its wording must not change.
    name: str
    is_default: bool = False
    # Variables that hold its secrets, whatever they are called.
    secret_variables: tuple[str, ...] = ()


class EngineDown(Failure):
    """No batch would fare better now. The run ends, and nothing is parked."""

    def __init__(self, code: str, message: str, remedy: str, unexplained: bool = False) -> None:
        super().__init__(code, message, remedy)
        # A timeout or a crash might, after all, come from this one batch.
        self.unexplained = unexplained


class AllowanceUsedUp(EngineDown):
    """The subscription refused the call, and said until when."""

    def __init__(self, message: str, allowances: tuple[Allowance, ...]) -> None:
        super().__init__("engine_over_quota", message, LATER)
        self.allowances = allowances


class Unanswered(Exception):
    """The engine works, but gave no usable reply to this prompt. A smaller one may do."""

    def __init__(self, reason: str, usage: Usage, too_big: bool = False) -> None:
        super().__init__(reason)
        self.usage = usage
        self.too_big = too_big


def cut_short(usage: Usage) -> Unanswered:
    return Unanswered("the reply was cut short", usage, too_big=True)


def too_long(usage: Usage) -> Unanswered:
    return Unanswered("the prompt was too long for the model", usage, too_big=True)


def refused(usage: Usage) -> Unanswered:
    return Unanswered("the model refused", usage)


def empty_reply(usage: Usage) -> Unanswered:
    return Unanswered("the reply was empty", usage)


def bad_model(message: str) -> EngineDown:
    remedy = "Choose another with `metadocs config model NAME`."
    return EngineDown("engine_bad_model", message, remedy)


def logged_out(program: str, said: str) -> EngineDown:
    login = {"claude": "claude auth login", "codex": "codex login"}[program]
    return EngineDown(
        "engine_logged_out",
        f"`{program}` is not logged in: {said}.",
        f"Log in with `{login}`, or set `api_key_command` to bill an API key. {LATER}",
    )


class Engine(ABC):
    def __init__(self, config: Config) -> None:
        """Starts nothing, and asks nobody."""
        self._config = config

    @abstractmethod
    def locate(self) -> str:
        """What will be run, found without running it. Raises EngineDown if it is missing."""

    def examine(self) -> str:
        """A closer look that makes no model call. Raises EngineDown for what it finds wrong."""
        return self.locate()

    def provider(self) -> Provider | None:
        """Found without running anything. None if our own settings alone decide it."""
        return None

    def room(self, instructions: str) -> int | None:
        """The most characters in a prompt's text, if that is known. A call may lower it."""
        return None

    def takes_several_calls(self) -> bool:
        """Whether `complete` may run in several threads, once one call alone has worked.

        So what the first call finds out and keeps, such as a key, needs no lock.
        """
        return False

    @abstractmethod
    def complete(self, prompt: Prompt) -> Reply: ...

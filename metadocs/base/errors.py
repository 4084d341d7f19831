"""What went wrong, in words meant for the person."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass

from metadocs.base.denials import remedy_for


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


def encode_problems(problems: Iterable[Problem]) -> str:
    return json.dumps([astuple(problem) for problem in problems])


def decode_problems(stored: str) -> list[Problem]:
    return [Problem(*problem) for problem in json.loads(stored)]


class Failure(Exception):
    """An expected error: shown without a traceback, and the command exits 1."""

    def __init__(self, code: str, message: str, remedy: str) -> None:
        self.problem = Problem(code, message, remedy)
        super().__init__(str(self.problem))

    @staticmethod
    def of(problem: Problem) -> "Failure":
        return Failure(problem.code, problem.message, problem.remedy)


class WrongUse(Exception):
    """A name or an option that cannot be meant. It is no failed run, and a command exits 2."""


def file_failure(error: OSError) -> Failure:
    return Failure(
        "file_error",
        f"Cannot use {error.filename or 'a file'}: {error.strerror or error}.",
        remedy_for(
            error.strerror,
            "Check its permissions and the free disk space, then run the command again.",
        ),
    )


@contextmanager
def collect_failures(problems: list[Problem]) -> Iterator[None]:
    """Note an expected error and carry on after the block."""
    try:
        yield
    except Failure as failure:
        problems.append(failure.problem)
    except OSError as error:
        problems.append(file_failure(error).problem)

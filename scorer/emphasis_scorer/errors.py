"""What is wrong with a user's input, in words that the user can act on."""

from collections.abc import Iterable
from dataclasses import dataclass


class InputError(ValueError):
    """Bad input or a refusal. The message is complete and fit to show to the user."""


@dataclass(frozen=True)
class Problem:
    """One fault in a file. `line` counts from 1, and is None for a fault of the whole file."""

    message: str
    line: int | None = None

    def __str__(self) -> str:
        return self.message if self.line is None else f"Line {self.line}: {self.message}"


class FormatError(InputError):
    """A file that cannot be read, with the problems found in it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))

"""What the reader tells its user: notes on its decisions, and questions it cannot settle."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

MAX_NOTES = 20


class AmbiguousTable(ValueError):
    """The table can be read in two ways. Read it again with `option` set to one of `choices`."""

    def __init__(self, option: str, question: str, choices: dict[str, Any]) -> None:
        super().__init__(option, question, choices)
        self.option = option
        self.question = question
        self.choices = choices

    def __str__(self) -> str:
        ways = " or ".join(f"{self.option}={value!r}" for value in self.choices.values())
        return f"{self.question} Pass {ways}."


@dataclass
class Report:
    notes: list[str] = field(default_factory=list)
    assumed: AmbiguousTable | None = None

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def summary(self) -> list[str]:
        more = len(self.notes) - MAX_NOTES
        return self.notes[:MAX_NOTES] + ([f"Not shown: {count(more, 'more note')}."] if more > 0 else [])


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quote(text: object) -> str:
    """Text from the file, short enough for a message."""
    short = " ".join(str(text)[:200].split())
    return f'"{short}"' if len(short) <= 50 else f'"{short[:47]}..."'


def quote_row(cells: Iterable[str]) -> str:
    return quote(", ".join(cell for cell in cells if cell))

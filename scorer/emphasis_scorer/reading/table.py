"""From lines to rows of cells."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emphasis_scorer.errors import refusal
from emphasis_scorer.reading.layout import FILLER, Layout, commonest
from emphasis_scorer.reading.limits import SEPARATORS_PER_LINE
from emphasis_scorer.split import Ints

_QUOTED_CELL = r'"(?:[^"\t]|"")*+"'  # no word holds a tab, so quotes around one are two words'


@dataclass(frozen=True, eq=False)
class Table:
    """One row per token, with the number of the line that it stands on."""

    rows: list[list[str]]
    lines: list[int]
    separator: str

    def column(self, index: int) -> list[str]:
        """Each row's cell without the spaces around it, or "" where the row has none."""
        return [row[index].strip(" \t") if len(row) > index else "" for row in self.rows]

    @cached_property
    def lengths(self) -> Ints:
        """The number of rows in each block between blank lines."""
        starts = np.flatnonzero(np.diff(self.lines) > 1) + 1
        return np.diff(starts, prepend=0, append=len(self.rows))

    @cached_property
    def usual_width(self) -> int:
        return commonest(map(len, self.rows))

    def join_word(self, row: int, cells: int) -> None:
        """Mend a word that holds the separator, and so was cut into several cells."""
        parts = self.rows[row]
        parts[1 : 1 + cells] = [self.separator.join(parts[1 : 1 + cells])]


def make_table(lines: list[str], layout: Layout, max_lines: int) -> Table:
    body = lines[layout.first_row :]
    limit = SEPARATORS_PER_LINE * max_lines
    if sum(line.count(layout.separator) for line in body) > limit:
        raise refusal(
            f"The file has more than the limit of {limit:,} separators between cells. "
            "Check that it is the right file, and leave out any further columns."
        )
    if layout.has_row_numbers:
        row_number = re.compile(rf' *"?\d*"? *{layout.separator}')
        body = [line[match.end() :] if (match := row_number.match(line)) else line for line in body]
    numbers = [n for n, line in enumerate(body, layout.first_row + 1) if line.strip(FILLER)]
    body = [line for line in body if line.strip(FILLER)]
    if _is_quoted(body, layout.separator):
        trimmed = (line.strip(" ") for line in body)
        rows = list(csv.reader(trimmed, delimiter=layout.separator, skipinitialspace=True))
    else:
        separator = None if layout.separator == " " else layout.separator
        rows = [line.split(separator) for line in body]
    return Table(rows, numbers, layout.separator)


def _is_quoted(lines: list[str], separator: str) -> bool:
    """Whether a CSV writer put the quotes there. In a plain file they belong to the words.

    A writer leaves no stray quote, and either quotes on every line or only where a cell needs it.
    """
    with_quotes = [line.strip(" ") for line in lines if '"' in line]
    cell = rf' *+(?:{_QUOTED_CELL}(?: *(?={separator}))?|[^"{separator}]*+)'
    well_formed = re.compile(rf"{cell}(?:{separator}{cell})*+")
    if not with_quotes or not all(map(well_formed.fullmatch, with_quotes)):
        return False
    if all(line.startswith('"') for line in with_quotes):
        return True
    if len(with_quotes) == len(lines) and separator != "\t":
        return True
    needs_quotes = re.compile(rf'[",;{separator}]')  # Excel quotes commas whatever the separator
    quoted = (cell for line in with_quotes for cell in re.findall(_QUOTED_CELL, line))
    return all(needs_quotes.search(cell[1:-1]) for cell in quoted)

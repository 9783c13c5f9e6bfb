"""Where the instances of a gold or input file end: at blank lines, checked against the ids."""

import re
from collections.abc import Iterator

import numpy as np

from emphasis_scorer.errors import Problem, refusal, refuse_any
from emphasis_scorer.reading.table import Table
from emphasis_scorer.split import Ints
from emphasis_scorer.wording import excerpt

# S-<slide>-<line>-<token> or Q_<text>_<token>; the match is the part that names the instance.
_INSTANCE = re.compile(r"[A-Za-z]+(?:-\d{1,9}(?=-\d{1,9}-\d{1,9}$)|_\d{1,9}(?=_\d{1,9}$))")
_MAX_UNDIVIDED = 1000


def instance_lengths(table: Table, ids: list[str]) -> Ints:
    names = [match[0] for token_id in ids if (match := _INSTANCE.match(token_id))]
    divided = len(table.lengths) > 1
    if len(names) < len(ids):
        if all(map(_INSTANCE.match, table.column(1))):
            raise refusal("The ids stand in the second column. Put the id first, then the word.")
        if not divided and len(ids) > _MAX_UNDIVIDED:
            raise refusal(
                f"The {len(ids):,} tokens have no blank line between them, and their ids do not "
                "say where an instance ends. Put a blank line between instances."
            )
        return table.lengths
    changes = {row for row in range(1, len(ids)) if names[row] != names[row - 1]}
    starts = set(np.cumsum(table.lengths[:-1]).tolist()) if divided else changes
    refuse_any(_disagreements(table, ids, names, starts, changes))
    return np.diff([0, *sorted(starts), len(ids)])


def _disagreements(
    table: Table, ids: list[str], names: list[str], starts: set[int], changes: set[int]
) -> Iterator[Problem]:
    last_rows: dict[str, int] = {}
    for row in sorted(starts | changes):
        last_rows[names[row - 1]] = row - 1
        if row not in starts:
            yield Problem(
                f"The id {excerpt(ids[row])} begins a new instance, but no blank line comes before "
                "it. Add one, or number the tokens as one instance.",
                table.lines[row],
            )
        elif names[row] in last_rows and _continues(ids, row, last_rows[names[row]]):
            yield Problem(
                f"The id {excerpt(ids[row])} continues an instance that has ended. Keep an "
                "instance's tokens together with no blank line between them, or renumber them.",
                table.lines[row],
            )


def _continues(ids: list[str], row: int, last_row: int) -> bool:
    """Joined files number their instances again, and not every slide begins with its line 0."""
    here, last = ([int(n) for n in re.findall(r"\d+", ids[at])] for at in (row, last_row))
    return here > last and (row == last_row + 1 or here[-1] > 0)

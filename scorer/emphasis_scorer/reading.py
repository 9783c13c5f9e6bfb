"""Read gold, input and predictions files."""

import io
import math
import os
import zipfile
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from emphasis_scorer.errors import FormatError, Problem
from emphasis_scorer.split import Floats, Split

Source = str | os.PathLike[str] | bytes
MAX_BYTES = 50_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """One value per token, in the split's order. No warning depends on the split's gold."""

    values: Floats
    warnings: tuple[str, ...]


def read_split(source: Source, *more: Source) -> Split:
    """Read one or more gold or input files, given as paths or bytes, as one split."""
    blocks = [block for each in (source, *more) for block in _blocks(each)]
    rows = [row for block in blocks for row in block]
    width = min(len(cells) for _, cells in rows)

    def column(index: int) -> tuple[str, ...]:
        return tuple(cells[index] for _, cells in rows)

    return Split(
        ids=column(0),
        words=column(1),
        lengths=np.array([len(block) for block in blocks]),
        gold=np.array([_number(line, cells, 4) for line, cells in rows]) if width > 4 else None,
        tags=column(2) if width > 4 else None,
        pos=column(5) if width > 5 else None,
    )


def read_predictions(source: Source, split: Split) -> Predictions:
    """Read a predictions file or zip, given as a path or bytes, and check it against the split."""
    rows = [row for block in _blocks(source) for row in block]
    for (line, cells), expected in zip(rows, split.ids, strict=False):
        if cells[0] != expected:
            raise FormatError([Problem(f"Expected the id {expected}, not {cells[0]}.", line)])
    if len(rows) != len(split.ids):
        raise FormatError([Problem(f"Expected {len(split.ids)} tokens, not {len(rows)}.")])
    return Predictions(np.array([_number(line, cells, 2) for line, cells in rows]), ())


def _blocks(source: Source) -> list[list[tuple[int, list[str]]]]:
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    if data.startswith(b"PK\x03\x04"):
        data = zipfile.ZipFile(io.BytesIO(data)).read("submission.txt")
    lines = enumerate(data.decode("utf-8-sig").split("\n"), start=1)
    rows = [(number, line.rstrip("\t\r ").split("\t")) for number, line in lines]
    return [list(block) for blank, block in groupby(rows, lambda row: row[1] == [""]) if not blank]


def _number(line: int, cells: list[str], index: int) -> float:
    try:
        value = float(cells[index])
    except (IndexError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise FormatError([Problem(f"Cell {index + 1} must be a finite number.", line)])
    return value

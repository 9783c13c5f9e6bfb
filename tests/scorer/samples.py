"""A small split with awkward words, and the ways that people write it to a file."""

import csv
import io
import zipfile

import numpy as np
import pytest

from emphasis_scorer import FormatError, Split, read_predictions

SLIDES = [
    ["Growth", ",", '"', "fast", "1,000", "NA"],
    ["#1", "café", '"best"', ";", "=SUM"],
    ["-", "None", "\uf0a7", "7", "@home", "true", "end"],
]


def make_split(slides=SLIDES, numbers=None, gold=None):
    numbered = zip(numbers or range(len(slides)), slides, strict=True)
    ids = tuple(f"S-{n}-{i // 3}-{i}" for n, slide in numbered for i in range(len(slide)))
    gold = np.arange(len(ids)) * 3 % 5 / 4 if gold is None else np.array(gold, dtype=float)
    words = tuple(word for slide in slides for word in slide)
    return Split(ids, words, np.array([len(slide) for slide in slides]), gold)


def split_of(golds):
    return make_split([["w"] * len(each) for each in golds], gold=np.concatenate(golds))


def values_for(split):
    return [(index * 37 % 101 + 1) / 128 for index in range(len(split.ids))]


def blocks_of(split, *columns):
    rows = [
        [str(cell) for cell in row] for row in zip(split.ids, split.words, *columns, strict=True)
    ]
    return [rows[span] for span in split.spans]


def prediction_blocks(split=None):
    split = split or SPLIT
    return blocks_of(split, values_for(split))


def gold_blocks(split=None):
    split = split or SPLIT
    chosen = [round(value * 4) for value in split.gold]
    tags = ["|".join("B" * n + "O" * (4 - n)) for n in chosen]
    return blocks_of(split, tags, [f"{n}|0|{4 - n}" for n in chosen], split.gold)


def plain(blocks, separator="\t", end="\n", gap="\n"):
    return gap.join("".join(separator.join(row) + end for row in block) for block in blocks)


def by_csv(blocks, blank=(), **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **dialect)
    for block in blocks:
        writer.writerows([*block, blank])
    return text.getvalue()


def each_row(blocks, change):
    return [[change(*row) for row in block] for block in blocks]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def read(text, split=None, rules=None):
    return read_predictions(text.encode() if isinstance(text, str) else text, split or SPLIT, rules)


def problems(text, split=None):
    with pytest.raises(FormatError) as caught:
        read(text, split)
    return [str(problem) for problem in caught.value.problems]


SPLIT = make_split()
VALUES = values_for(SPLIT)
CLEAN = plain(prediction_blocks())

"""However a file was saved, it reads as the clean one does."""

import csv

import numpy as np
import pandas as pd
import pytest

from emphasis_scorer import format_input, format_predictions, read_split
from tests.scorer.samples import (
    CLEAN,
    SPLIT,
    VALUES,
    blocks_of,
    by_csv,
    each_row,
    gold_blocks,
    make_split,
    plain,
    prediction_blocks,
    read,
    values_for,
    zipped,
)

NAMES = ["id", "word", "value", "counts", "probability"]


def by_pandas(blocks, named=True, **options):
    rows = [row for block in blocks for row in block]
    return pd.DataFrame(rows, columns=NAMES[: len(rows[0])] if named else None).to_csv(**options)


def decimal_commas(blocks):
    return each_row(blocks, lambda i, w, *rest: [i, w, *(cell.replace(".", ",") for cell in rest)])


FORMS = {
    "clean": plain,
    "BOM": lambda b: "\ufeff" + plain(b),
    "joined files with BOMs": lambda b: "\ufeff" + plain(b, gap="\n\ufeff"),
    "CRLF": lambda b: plain(b).replace("\n", "\r\n"),
    "CR": lambda b: plain(b).replace("\n", "\r"),
    "csv module on Windows": lambda b: by_csv(b).replace("\n", "\r\n"),
    "no final newline": lambda b: plain(b)[:-1],
    "odd blank lines": lambda b: "\n \n" + plain(b, gap="\n \t\n\n") + "\n\n",
    "no blank lines": lambda b: plain(b, gap=""),
    "trailing tab and space": lambda b: plain(b, end="\t \n"),
    "spaces around cells": lambda b: plain(b, " \t  "),
    "header": lambda b: "\t".join(NAMES[: len(b[0][0])]) + "\n" + plain(b),
    "title and header": lambda b: 'Our "best" run, 2021\nrun_3\n\nID\tToken\n' + plain(b),
    "unquoted commas": lambda b: plain(b, ","),
    "unquoted commas and spaces": lambda b: plain(b, ", "),
    "unquoted semicolons": lambda b: plain(b, ";", end=";\n"),
    "spaces": lambda b: plain(b, "   "),
    "decimal commas": lambda b: plain(decimal_commas(b)),
    "decimal commas in quotes": lambda b: by_csv(decimal_commas(b)),
    "German spreadsheet": lambda b: by_csv(decimal_commas(b), [""] * len(b[0][0]), delimiter=";"),
    "csv module": by_csv,
    "csv module with tabs": lambda b: by_csv(b, delimiter="\t"),
    "csv module with spaces": lambda b: by_csv(b, delimiter=" "),
    "all quoted": lambda b: by_csv(b, [""], quoting=csv.QUOTE_ALL),
    "pandas": by_pandas,
    "pandas with tabs": lambda b: by_pandas(b, sep="\t", index=False),
    "pandas without header": lambda b: by_pandas(b, header=False),
    "pandas without names": lambda b: by_pandas(b, named=False, index=False),
    "pandas without names, with index": lambda b: by_pandas(b, named=False),
    "R": lambda b: by_pandas(b, quoting=csv.QUOTE_ALL),
    "zip": lambda b: zipped({"submission.txt": plain(b)}),
    "zip with clutter": lambda b: zipped(
        {
            "run/": "",
            "run/Final v2.TSV": plain(b),
            "run/README.txt": plain(b),
            "run/notes.txt": "We tuned it on dev.",
            "run/train.py": "",
            "run/.DS_Store": "",
            "__MACOSX/run/._Final v2.TSV": "",
        }
    ),
}
every_form = pytest.mark.parametrize("write", FORMS.values(), ids=FORMS)


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


@every_form
def test_predictions(write):
    predictions = read(write(prediction_blocks()))
    assert (predictions.values.tolist(), predictions.warnings) == (VALUES, ())


@every_form
def test_gold(write):
    split = read_split(as_bytes(write(gold_blocks())))
    assert (split.ids, split.words, split.digest) == (SPLIT.ids, SPLIT.words, SPLIT.digest)
    assert (split.tags[1], split.pos) == ("B|B|B|O", None)


@every_form
def test_input(write):
    split = read_split(as_bytes(write(blocks_of(SPLIT))))
    assert (split.ids, split.words, split.gold) == (SPLIT.ids, SPLIT.words, None)
    assert split.lengths.tolist() == [6, 5, 7]


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
def test_the_third_column_is_the_prediction_not_the_last(separator):
    blocks = blocks_of(SPLIT, VALUES, SPLIT.gold, SPLIT.words)
    blocks = each_row(blocks, lambda *row: [*row[:4], row[4].strip(",;1") or "x"])
    assert read(plain(blocks, separator)).values.tolist() == VALUES


@pytest.mark.parametrize("words", [['"best"', "a"], ['""', "a"], ['"a', 'b"'], ['"a"', '"b"']])
def test_plain_files_are_never_unquoted(words):
    split = make_split([words])
    assert read_split(plain(gold_blocks(split)).encode()).words == tuple(words)
    assert read("id\tword\n" + plain(prediction_blocks(split)), split).warnings == ()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["9e-05", "1", "0", ".5", "+1E-1"], [9e-05, 1, 0, 0.5, 0.1]),
        (["0,125", "1,000", "9,5e-1", "0", "1"], [0.125, 1, 0.95, 0, 1]),
        (["0,125", "0.5", "0", "0", "1"], [0.125, 0.5, 0, 0, 1]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    split = make_split([list("abcde")])
    assert read(plain(blocks_of(split, cells)), split).values.tolist() == expected


def test_whole_numbers_beside_a_real_fourth_column_are_no_decimal_commas():
    split = make_split([list("abc")])
    text = plain(blocks_of(split, [0, 1, 0], [1, 0.5, 0]), ",")
    assert read(text, split).values.tolist() == [0, 1, 0]


def test_lines_in_any_order():
    lines = sorted(CLEAN.splitlines(), reverse=True)
    assert read("\n".join(lines)).values.tolist() == VALUES


@pytest.mark.parametrize("gap", ["\n", ""])
def test_instances_with_the_same_ids_are_told_apart_by_their_words(gap):
    split = make_split([["•", "red", "."], ["•", "blue", "."], ["•", "x"]], numbers=[0, 0, 1])
    first, second, third = prediction_blocks(split)
    predictions = read(plain([second, first, third], gap=gap), split)
    assert (predictions.values.tolist(), predictions.warnings) == (values_for(split), ())


def test_identical_instances_are_read_in_order():
    split = make_split([["a", "b"], ["a", "b"]], numbers=[0, 0])
    assert read(by_csv(prediction_blocks(split)), split).values.tolist() == values_for(split)


def test_accents_may_be_separate_characters():
    assert read(CLEAN.replace("é", "e\u0301")).warnings == ()


def test_what_is_written_reads_back():
    values = np.random.default_rng(0).random(len(SPLIT.ids))
    split = read_split(format_input(SPLIT).encode())
    assert split.words == SPLIT.words
    assert np.array_equal(read(format_predictions(split, values), split).values, values)

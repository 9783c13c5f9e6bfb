"""Files that are scored, with a warning."""

import dataclasses

import pytest

from emphasis_scorer import Rules
from tests.scorer.samples import (
    CLEAN,
    SPLIT,
    VALUES,
    blocks_of,
    each_row,
    plain,
    prediction_blocks,
    read,
)


def test_values_outside_the_unit_interval():
    values = [VALUES[0], -2.5, 7, *VALUES[3:]]
    predictions = read(plain(blocks_of(SPLIT, values)))
    [warning] = predictions.warnings
    assert "outside [0, 1] on 2 lines, first on line 2: '-2.5'" in warning
    assert predictions.values.tolist() == values


@pytest.mark.parametrize("word", ["growth", ""])
def test_another_word_where_the_id_matches(word):
    predictions = read(CLEAN.replace("Growth", word))
    [warning] = predictions.warnings
    assert f"line 1: '{word}' instead of 'Growth'" in warning
    assert predictions.values.tolist() == VALUES


@pytest.mark.parametrize(
    "change",
    [
        lambda i, w, v: ["_", "_", v],
        lambda i, w, v: ["0", "0", v],
        lambda i, w, v: ["S-0-0-0", "word", v],
        lambda i, w, v: [i[-1], f"w{i[-1]}", v],
        lambda i, w, v: ["id", w, v],
        lambda i, w, v: [f"S-{int(i[2]) + 1}{i[3:]}", w, v],
    ],
    ids=["dashes", "zeros", "one real id", "numbered", "real words", "slides counted from 1"],
)
def test_placeholders_where_every_length_matches(change):
    predictions = read(plain(each_row(prediction_blocks(), change)))
    assert "matched by position" in predictions.warnings[0]
    assert predictions.values.tolist() == VALUES


@pytest.mark.parametrize(("cutoffs", "tied"), [((1,), True), ((2, 3), False), ((9,), False)])
def test_ties_count_only_across_a_cutoff(cutoffs, tied):
    text = plain(blocks_of(SPLIT, [*VALUES[:6], 1, 1, *VALUES[8:]]))
    expected = "tied at a cutoff in 1 of 3 instances, first in the one that begins with 'S-1-0-0'"
    assert [expected in each for each in read(text, rules=Rules(cutoffs)).warnings] == [True] * tied
    assert read(text).warnings == ()


def test_warnings_are_the_same_without_the_gold():
    text = plain(each_row(prediction_blocks(), lambda i, w, v: ["x", w.lower(), "2"]))
    warnings = read(text, SPLIT, Rules((1, 2))).warnings
    assert len(warnings) == 4
    assert read(text, dataclasses.replace(SPLIT, gold=None), Rules((1, 2))).warnings == warnings

"""Predictions that are refused, with the line and the cause."""

import pickle

import pytest

from emphasis_scorer import FormatError, read_predictions
from tests.scorer.samples import (
    CLEAN,
    SPLIT,
    VALUES,
    blocks_of,
    each_row,
    gold_blocks,
    make_split,
    plain,
    prediction_blocks,
    problems,
)

FIRST, SECOND, THIRD = BLOCKS = prediction_blocks()
ANONYMOUS = each_row(BLOCKS, lambda i, w, v: ["_", "_", v])


@pytest.mark.parametrize("row", [0, 3])
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("nan", "not a finite number"),
        ("-inf", "not a finite number"),
        ("1e999", "not a finite number"),
        ("", "empty"),
        ("#DIV/0!", "not a number"),
        ("tensor(0.5)", "not a number"),
        ("1_0", "not a number"),
        ("1,234", "decimals or thousands"),
    ],
)
def test_a_bad_value(row, cell, cause):
    [problem] = problems(plain(blocks_of(SPLIT, [*VALUES[:row], cell, *VALUES[row + 1 :]])))
    assert problem.startswith(f"Line {row + 1}: The prediction")
    assert cause in problem


CASES = {
    "empty": (" \n\n", "The file is empty"),
    "bare numbers": ("0.1\n0.2\n", "Line 1: '0.1' is a single cell"),
    "input file": (plain(blocks_of(SPLIT)), "no third column"),
    "gold file": (plain(gold_blocks()), "looks like a gold file"),
    "word first": (plain(each_row(BLOCKS, lambda i, w, v: [w, i, v])), "ids stand in the second"),
    "word last": (plain(each_row(BLOCKS, lambda i, w, v: [i, v, "a"])), "third column holds no"),
    "no words": (
        plain(each_row(BLOCKS, lambda i, w, v: [i, v, "0.5"])),
        "second column holds numbers",
    ),
    "missing token": (
        plain([FIRST[:3] + FIRST[4:], SECOND, THIRD]),
        "Line 3: The token 'S-0-1-3' ('fast') is missing after this line",
    ),
    "missing instance": (
        plain([SECOND, THIRD]),
        "The 6 tokens from 'S-0-0-0' to 'S-0-1-5' (1 whole instance) are missing",
    ),
    "extra token": (CLEAN + "S-9-0-0\tmore\t0.5", "Line 21: The id 'S-9-0-0' is not in the split"),
    "extra first token": ("S-9-0-0\tmore\t0.5\n" + CLEAN, "Line 1: The id 'S-9-0-0' is not in"),
    "repeated instance": (
        plain([*BLOCKS, SECOND]),
        "Line 22: The id 'S-1-0-0' is repeated from line 8",
    ),
    "a repeat in place of a token": (
        plain([[*FIRST[:5], FIRST[4]], SECOND, THIRD]),
        "Line 6: The id 'S-0-1-4' is repeated from line 5",
    ),
    "another split": (
        plain(prediction_blocks(make_split([list("abcdefg"), list("hijk")]))),
        "predictions for another split",
    ),
    "another split of the same shape": (
        plain(each_row(BLOCKS, lambda i, w, v: [f"Q{i}", w[::-1] + "x", v])),
        "predictions for another split",
    ),
    "placeholders of another length": (
        plain([ANONYMOUS[1], ANONYMOUS[0], ANONYMOUS[2]]),
        "Line 1: The instance that begins here has 5 tokens, but the split's has 6",
    ),
    "placeholders without blank lines": (plain(ANONYMOUS, gap=""), "has 1 instance between"),
    "placeholder ids in another order": (
        plain(each_row([FIRST[::-1], SECOND, THIRD], lambda i, w, v: ["_", w, v])),
        "another order",
    ),
    "decimal commas between commas": (
        plain(BLOCKS, ",").replace(".", ","),
        "Line 1: '0,0078125' could be one number",
    ),
    "one decimal comma between commas": (
        plain(BLOCKS, ",").replace("0.0078125", "0,5"),
        "Line 1: '0,5' could be one number",
    ),
    "a tab in a word": (CLEAN.replace("fast", "fa\t12"), "Line 4: The word is not the split's"),
    "Latin-1": (CLEAN.replace("\uf0a7", "x").encode("latin-1"), "Line 9: The file is not UTF-8"),
    "UTF-16": (CLEAN.encode("utf-16"), "Save it as plain text in UTF-8"),
    "UTF-16 without a mark": ("a\tb\t1".encode("utf-16-le"), "Save it as plain text in UTF-8"),
}


@pytest.mark.parametrize(("content", "expected"), CASES.values(), ids=CASES)
def test_names_the_cause(content, expected):
    assert expected in "\n".join(problems(content))


def test_reordered_instances_that_nothing_tells_apart():
    split = make_split([["a", "b"], ["a", "b"], ["c"]], numbers=[0, 0, 1])
    assert "nothing here says which" in problems(plain(prediction_blocks(split)[::-1]), split)[0]


def test_reports_up_to_twenty_problems():
    split = make_split([["a"] * 30])
    found = problems(plain(blocks_of(split, ["nan"] * 30)), split)
    assert [each.split(":")[0] for each in found] == [f"Line {n}" for n in range(1, 21)]


def test_reports_bad_values_and_missing_tokens_together():
    found = problems(plain([FIRST, SECOND, THIRD[:-1]]).replace("0.0078125", "nan"))
    assert [each.split(":")[0] for each in found] == ["Line 1", "Line 19"]


def test_quotes_only_a_short_printable_excerpt():
    [problem] = problems(CLEAN.replace("0.0078125", "\x1b[31m\u202e" + "x" * 5000))
    assert problem.isprintable()
    assert len(problem) < 200


def test_the_error_names_a_path_and_survives_pickling(tmp_path):
    path = tmp_path / "run.txt"
    path.write_text(CLEAN.replace("0.0078125", "nan"), encoding="utf-8")
    with pytest.raises(FormatError) as caught:
        read_predictions(path, SPLIT)
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith(f"{path}: Line 1: ")

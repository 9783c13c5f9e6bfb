"""No file gives a traceback, and none is silently misread."""

import csv
from contextlib import suppress

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from emphasis_scorer import FormatError, Rules, read_split
from tests.scorer.samples import (
    CLEAN,
    SPLIT,
    VALUES,
    blocks_of,
    by_csv,
    gold_blocks,
    make_split,
    plain,
    prediction_blocks,
    read,
    zipped,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
words = st.text('ab01.,;"#é', min_size=1, max_size=4)
splits = st.lists(st.lists(words, min_size=1, max_size=5), min_size=1, max_size=4).map(make_split)
separators = st.sampled_from("\t,; ")
pieces = st.sampled_from([*'\t\n\r,; "01.-e_|BO\x1b\x0c\ufeff', "S-0-0-1", "nan", "\n\n", ""])
FILES = [
    write(blocks)
    for blocks in (prediction_blocks(), gold_blocks(), blocks_of(SPLIT))
    for write in (
        plain,
        by_csv,
        lambda blocks: plain(blocks, ","),
        lambda blocks: plain(blocks, " "),
    )
]


@st.composite
def edited(draw, texts, pieces):
    text = draw(texts)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(pieces) + text[start + draw(st.integers(0, 12)) :]
    return text


@seeded
@given(splits, separators, st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.randoms())
def test_whatever_the_csv_module_writes_is_read(split, separator, quoting, random):
    if separator == " ":  # `id ; 0.5` could as well be two cells, and most lines must say which
        assume(2 * sum(word[0] in ",;" for word in split.words) < len(split.words))
    values = [random.random() for _ in split.ids]
    blocks = random.sample(blocks_of(split, values), len(split))
    predictions = read(by_csv(blocks, delimiter=separator, quoting=quoting), split)
    assert (predictions.values.tolist(), predictions.warnings) == (values, ())


@seeded
@given(splits, st.randoms(), st.sampled_from(["\n", ""]))
def test_a_plain_file_is_read_whatever_its_words(split, random, gap):
    values = [random.random() for _ in split.ids]
    text = plain(random.sample(blocks_of(split, values), len(split)), gap=gap)
    assert read(text, split).values.tolist() == values
    assert read_split(plain(gold_blocks(split), gap=gap).encode()).digest == split.digest


@seeded
@given(splits, separators, st.randoms(), st.integers(0, 2), st.booleans())
def test_an_unquoted_file_is_read_rightly_or_refused(split, separator, random, extra, commas):
    columns = [[random.choice([0, 1, 0.5, 0.25]) for _ in split.ids] for _ in range(1 + extra)]
    cells = [[str(v).replace(".", ",") if commas else v for v in column] for column in columns]
    with suppress(FormatError):
        assert read(plain(blocks_of(split, *cells), separator), split).values.tolist() == columns[0]


@seeded
@given(st.lists(st.sampled_from(CLEAN.splitlines()), max_size=3), st.integers(0, 3), st.randoms())
def test_a_file_is_read_only_if_it_has_each_token_once(added, dropped, random):
    lines = random.sample(CLEAN.splitlines(), len(CLEAN.splitlines()))[dropped:] + added
    try:
        values = read("\n".join(lines)).values.tolist()
    except FormatError:
        values = None
    whole = sorted(filter(None, lines)) == sorted(filter(None, CLEAN.splitlines()))
    assert values == (VALUES if whole else None)


@seeded
@given(edited(st.just(CLEAN), pieces))
def test_each_value_read_from_an_edited_file_is_the_third_cell_of_its_line(text):
    with suppress(FormatError):
        values = read(text).values.tolist()
        rows = [line.split("\t") for line in text.replace("\r", "\n").split("\n")]
        third = {row[0].strip(" \ufeff"): row[2] for row in rows if len(row) > 2}
        assert values == [float(third[token_id].replace(",", ".")) for token_id in SPLIT.ids]


@settings(seeded, max_examples=600)
@given(
    st.one_of(
        st.binary(max_size=60),
        st.lists(pieces, max_size=40).map("".join).map(str.encode),
        edited(st.sampled_from(FILES), pieces).map(str.encode),
        edited(st.just(zipped({"a/run.txt": CLEAN, "b.txt": "x"})), st.binary(max_size=12)),
    )
)
def test_any_bytes_give_a_result_or_printable_problems(data):
    messages = []
    try:
        predictions = read(data, rules=Rules((1, 2)))
        assert np.isfinite(predictions.values).sum() == len(SPLIT.ids)
        messages += predictions.warnings
    except FormatError as error:
        messages += [error.messages[0], *error.messages]
    try:
        split = read_split(data)
        assert split.lengths.sum() == len(split.ids) == len(split.words) > 0
    except FormatError as error:
        messages += [error.messages[0], *error.messages]
    assert all(message.isprintable() and len(message) < 400 for message in messages)

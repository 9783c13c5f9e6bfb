"""Read raw annotations: which tokens each annotator chose on each instance."""

import re
from dataclasses import dataclass, field

from emphasis_scorer.dataset.crowd import WORDS, shows_other_words
from emphasis_scorer.dataset.sheets import at_row, read_rows, whole_number
from emphasis_scorer.errors import MAX_PROBLEMS, InputError, refusal, refuse_any
from emphasis_scorer.reading.source import Source, naming
from emphasis_scorer.split import Split
from emphasis_scorer.wording import excerpt

Panel = dict[str, frozenset[int]]  # one instance's annotators, and the positions that each chose

_NOTHING = {"", "na", "n/a", "nan", "none", "null", "-"}
_PASSED = {"1", "1.0", "1,0", "true", "t", "yes", "y", "pass", "passed"}
_FAILED = {"0", "0.0", "0,0", "false", "f", "no", "n", "fail", "failed"}
_BETWEEN_POSITIONS = re.compile(r"""[\s,;|\[\]{}"']+""")
_DECIMAL_COMMA = re.compile(r"\d+,0+")


@dataclass
class Annotations:
    panels: dict[int, Panel] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)
    has_checks: bool = False
    repeated_rows: list[int] = field(default_factory=list)


def read_annotations(source: Source, split: Split) -> Annotations:
    found = Annotations()
    problems = []
    with naming(source):
        columns = ["instance", "annotator", "tokens"]
        for number, row in read_rows(source, columns, ["passed_check", WORDS]):
            try:
                _add(found, number, row, split)
            except InputError as error:
                problems.append(at_row(number, str(error)))
                if len(problems) == MAX_PROBLEMS:
                    break
        refuse_any(problems)
        if not found.panels:
            raise refusal("The file has a header but no annotations.")
    return found


def _add(found: Annotations, number: int, row: dict[str, str], split: Split) -> None:
    annotator, instance = row["annotator"], whole_number(row["instance"])
    if not annotator:
        raise InputError("The annotator is empty. Name one in every row.")
    if instance is None or instance >= len(split):
        raise InputError(
            f"There is no instance {excerpt(row['instance'])}. The input file has the instances "
            f"0 to {len(split) - 1}."
        )
    words = split.words[split.spans[instance]]
    if shows_other_words(row, words):
        raise InputError(
            f"The annotator saw other words than those of instance {instance}. Give the input "
            "file that was extracted together with the crowd's CSV file."
        )
    chosen = _positions(row["tokens"], instance, len(words))
    panel = found.panels.setdefault(instance, {})
    if annotator in panel:
        if panel[annotator] != chosen:
            raise InputError(
                f"{excerpt(annotator)} chose other tokens of instance {instance} in an earlier "
                "row. Keep one of the two rows."
            )
        found.repeated_rows.append(number)
    panel[annotator] = chosen
    if (passed := _passed(row.get("passed_check", ""))) is not None:
        found.has_checks = True
        if not passed:
            found.failed.add(annotator)


def _positions(cell: str, instance: int, length: int) -> frozenset[int]:
    if cell.lower() in _NOTHING:
        return frozenset()
    if _DECIMAL_COMMA.fullmatch(cell):
        raise InputError(
            f"{excerpt(cell)} may be one position or two. Write whole numbers separated by spaces."
        )
    positions = set()
    for part in filter(None, _BETWEEN_POSITIONS.split(cell)):
        position = whole_number(part)
        if position is None or position >= length:
            raise InputError(
                f"Instance {instance} has no token at position {excerpt(part)}. Its positions are "
                f"0 to {length - 1}; separate them by spaces."
            )
        positions.add(position)
    return frozenset(positions)


def _passed(cell: str) -> bool | None:
    if (word := cell.lower()) in _NOTHING:
        return None
    if word not in _PASSED | _FAILED:
        raise InputError(
            f"passed_check is {excerpt(cell)}. Write true or false, 1 or 0, or nothing where the "
            "job held no check."
        )
    return word in _PASSED

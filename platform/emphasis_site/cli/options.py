"""Options that several commands share."""

import dataclasses
from typing import Annotated

import typer

from emphasis_scorer import PRESETS, InputError, Rules

DEFAULT_TASK = "cad21"


def _known_task(name: str) -> str:
    if name not in PRESETS:
        raise typer.BadParameter(f"choose {' or '.join(PRESETS)}.")
    return name


Task = Annotated[
    str,
    typer.Option(
        "--task", callback=_known_task, help=f"The rules to score by: {' or '.join(PRESETS)}."
    ),
]
Cutoffs = Annotated[
    str | None,
    typer.Option(
        "--cutoffs", metavar="1,5,10", help="The values of m in Match_m, in place of the task's."
    ),
]
LengthEdges = Annotated[
    str | None,
    typer.Option(
        "--length-edges",
        metavar="60,90",
        help="The longest length in each slice but the last, in place of the task's, or 'none'.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def rules_from(task: str, cutoffs: str | None = None, length_edges: str | None = None) -> Rules:
    """The task's rules, with whatever the other two options replace."""
    rules = PRESETS[task]
    for field, text in (("cutoffs", cutoffs), ("length_edges", length_edges)):
        if text is None:
            continue
        option = "--" + field.replace("_", "-")
        try:
            parts = [] if text.strip().lower() == "none" else text.replace(",", " ").split()
            rules = dataclasses.replace(rules, **{field: tuple(map(int, parts))})
        except InputError as error:
            raise typer.BadParameter(str(error), param_hint=option) from None
        except ValueError:
            message = "give whole numbers separated by commas."
            raise typer.BadParameter(message, param_hint=option) from None
    return rules


def task_name(task: str, rules: Rules) -> str:
    """What the output calls the rules: a preset's name only while they are the preset's."""
    return task if rules == PRESETS[task] else "custom"

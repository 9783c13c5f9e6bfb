"""Commands that describe and build datasets."""

import json
from pathlib import Path
from typing import Annotated

import typer

from emphasis_scorer import read_split
from emphasis_site.cli.options import (
    DEFAULT_TASK,
    Cutoffs,
    Json,
    LengthEdges,
    Task,
    rules_from,
    task_name,
)

app = typer.Typer()


@app.command()
def describe(
    files: Annotated[list[Path], typer.Argument(help="Gold files, or input files.")],
    task: Task = DEFAULT_TASK,
    cutoffs: Cutoffs = None,
    length_edges: LengthEdges = None,
    pos: Annotated[bool, typer.Option(help="Have spaCy tag files that hold no POS tags.")] = True,
    as_json: Json = False,
) -> None:
    """Give the statistics of some files taken together: size, agreement, what is emphasized."""
    from emphasis_scorer import analysis
    from emphasis_scorer.analysis.report import NO_POS, description_text

    rules = rules_from(task, cutoffs, length_edges)
    split = read_split(*files)
    description = analysis.describe(split, rules, analysis.pos_tags(split) if pos else None)
    name, notes = task_name(task, rules), [NO_POS] if pos and description.pos is None else []
    if as_json:
        print(json.dumps({"task": name, **description.as_dict(), "notes": notes}, allow_nan=False))
    else:
        print(f"Task: {name}", description_text(description), *notes, sep="\n\n")

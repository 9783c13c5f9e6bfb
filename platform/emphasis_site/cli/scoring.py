"""Commands that score files without a site."""

import json
from pathlib import Path

import typer

from emphasis_scorer import PRESETS, Scorer, read_predictions, read_split

app = typer.Typer()


@app.command()
def score(gold: Path, predictions: Path, task: str = "cad21") -> None:
    """Score a predictions file or zip against a gold file."""
    split = read_split(gold)
    results = Scorer(split, PRESETS[task]).evaluate(read_predictions(predictions, split).values)
    print(json.dumps(results.score().as_dict()))

"""Commands that run the reference systems without a site."""

from pathlib import Path
from typing import Annotated

import typer

from emphasis_baselines.simple import random_values, tfidf_values
from emphasis_scorer import format_predictions, read_split

app = typer.Typer()
baseline = typer.Typer(help="Run the reference systems.", no_args_is_help=True)
app.add_typer(baseline, name="baseline")


@baseline.command()
def run(
    name: str,
    predict: Annotated[Path, typer.Option()],
    out: Annotated[Path, typer.Option()],
    train: Annotated[list[Path] | None, typer.Option()] = None,
    seed: int = 0,
) -> None:
    """Write a system's predictions for a file."""
    target = read_split(predict)
    if name == "tfidf" and train:
        values = tfidf_values(read_split(*train), target)
    else:
        values = random_values(target, seed)
    out.write_text(format_predictions(target, values), encoding="utf-8")

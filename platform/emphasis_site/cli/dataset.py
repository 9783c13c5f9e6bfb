"""Commands that describe and build datasets."""

import typer

app = typer.Typer()

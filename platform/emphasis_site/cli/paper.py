"""The command that writes a phase's paper kit."""

import typer

app = typer.Typer()

"""The command that writes a phase's paper kit."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from emphasis_scorer import InputError
from emphasis_site.cli.site import TaskSlug, open_site

app = typer.Typer()


@app.command()
def paper(
    task: TaskSlug,
    phase: Annotated[str, typer.Argument(help="The phase's slug.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip to write.")],
    with_gold: Annotated[
        bool, typer.Option("--with-gold", help="Include the gold, and its statistics.")
    ] = False,
) -> None:
    """Write a phase's tables, figures and counted runs, for the overview paper."""
    open_site()
    from django.http import Http404

    from emphasis_site.fetching import get_phase
    from emphasis_site.paper.kit import write_kit

    try:
        found = get_phase(task, phase)
    except Http404 as error:
        raise InputError(str(error)) from None
    with tempfile.TemporaryFile() as kit:  # so that a refusal leaves an earlier kit as it was
        source = write_kit(found, kit, with_gold, may_tag=True)
        kit.seek(0)
        with out.open("wb") as file:
            shutil.copyfileobj(kit, file)
    print(f"Wrote {out}, {'with' if with_gold else 'without'} the gold. {source}")

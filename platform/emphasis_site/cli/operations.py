"""Commands for whoever keeps a site running."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from emphasis_scorer import InputError
from emphasis_site.cli.site import QueueName, open_site

app = typer.Typer()


@app.command()
def migrate() -> None:
    """Set up or upgrade the site's database, and exit."""
    open_site()
    print("The database is up to date.")


@app.command()
def health(
    worker: Annotated[
        QueueName | None, typer.Option(help="Fail unless this queue has a worker on this machine.")
    ] = None,
) -> None:
    """Print what /healthz reports, as JSON. Fail if the database is out of reach."""
    from emphasis_site.bootstrap import load_django

    load_django()
    from emphasis_site.health import health
    from emphasis_site.jobs.status import has_worker_here

    report = health()
    print(json.dumps(report))
    if not report["database"]:
        raise InputError("The database is out of reach, or has not been set up.")
    if worker and not has_worker_here(worker):
        raise InputError(f"No {worker} worker is alive on this machine.")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The archive to write.")]) -> None:
    """Write the database and all stored files to one archive. The site may go on running."""
    open_site()
    from emphasis_site.backups.saving import save_backup

    saved = save_backup(file)
    _warn_of(saved.missing)
    print(f"Wrote {file}: the database and {saved.files:,} file(s). It holds the hidden gold.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="An archive from `emphasis backup`.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also if this site has accounts or tasks.")
    ] = False,
) -> None:
    """Replace the site's database and files with those of a backup."""
    open_site()
    from emphasis_site.backups.restoring import restore_backup

    manifest = restore_backup(file, overwrite)
    _warn_of(manifest.missing)
    print(f"Restored the site as it was at {manifest.created_at:%Y-%m-%d %H:%M:%S} UTC.")


def _warn_of(missing: list[str]) -> None:
    for name in missing:
        print(f"Warning: the site had lost {name}, so the backup lacks it.", file=sys.stderr)

"""The `emphasis` command.

Commands import Django, torch and the HTTP client only when they run, so that `emphasis score`
starts quickly and works without them.
"""

import sys
from io import TextIOWrapper

import typer

from emphasis_scorer import InputError
from emphasis_site.cli import baselines, dataset, operations, paper, remote, scoring, site

app = typer.Typer(
    help="Score emphasis predictions, run baselines, and host a shared task.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (site, operations, paper, remote, scoring, dataset, baselines):
    app.add_typer(group.app)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="emphasis")
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))

"""Commands that talk to a site from anywhere."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from emphasis_scorer import InputError
from emphasis_site.cli.options import Json

app = typer.Typer()

SiteUrl = Annotated[str, typer.Option(metavar="URL", help="The site's address.")]
TaskSlug = Annotated[str, typer.Option(help="The task's slug.")]
PhaseSlug = Annotated[str, typer.Option(help="The phase's slug.")]


@app.command()
def submit(
    file: Annotated[Path, typer.Argument(help="A predictions file or zip.")],
    site: SiteUrl,
    task: TaskSlug,
    phase: PhaseSlug,
    check: Annotated[
        bool, typer.Option("--check", help="Only check the format, for free.")
    ] = False,
    wait: Annotated[int, typer.Option(min=0, help="Seconds to wait for the score.")] = 120,
    as_json: Json = False,
) -> None:
    """Upload a run with the token in EMPHASIS_TOKEN, wait, and print the result."""
    from emphasis_site.cli.client import Client, token

    client = Client(site, task, phase, token())
    answer = client.check(file) if check else client.follow(client.submit(file), wait)
    if as_json:
        print(json.dumps(answer))
    else:
        for warning in answer["warnings"]:
            print(f"Warning: {warning}", file=sys.stderr)
        if not check:
            _print_run(answer)
        elif answer["valid"]:
            print("The format is right. Nothing was handed in.")
    if answer.get("errors"):
        raise InputError("\n".join(answer["errors"]))
    if answer.get("status") == "failed":
        raise InputError("The site failed to score this run. It cost no try; tell the organizers.")


@app.command()
def leaderboard(site: SiteUrl, task: TaskSlug, phase: PhaseSlug, as_json: Json = False) -> None:
    """Print a phase's public leaderboard."""
    from emphasis_site.cli.client import Client

    board = Client(site, task, phase).leaderboard()
    rows = board["rows"]
    if as_json:
        print(json.dumps(board))
    elif not rows:
        print("There are no runs on this board yet.")
    elif rows[0]["score"] is None:
        print("No scores are public. These have runs:", *map(_name, rows), sep="\n  ")
    else:
        labels = [[str(row["place"] or ""), _name(row)] for row in rows]
        _print_table(["Place", "Team"], labels, [row["score"] for row in rows])


def _name(row: dict[str, Any]) -> str:
    marks = ", ".join(["baseline", *row.get("caveats", ())])
    return f"{row['team']} ({marks})" if row["baseline"] else str(row["team"])


def _print_run(run: dict[str, Any]) -> None:
    print(f"Run {run['number']} ({run['id']}) arrived at {run['submitted_at']}.")
    print(f"SHA-256: {run['sha256']}")
    if score := run["score"]:
        parts = [score | {"name": "all"}, *score["slices"]]
        labels = [[part["name"], str(part["instances"])] for part in parts]
        _print_table(["Slice", "Instances"], labels, parts)
    elif run["status"] == "scored":
        print("It is scored. The organizers keep the scores of this phase hidden.")
    elif run["status"] == "awaiting_gold":
        print("It is accepted, and will be scored when the organizers add the gold.")
    elif run["status"] != "failed":
        print(f"It is accepted and still {run['status']}. Its score will be on your team's page.")
        if notice := run.get("notice"):
            print(notice)


def _print_table(heads: list[str], labels: list[list[str]], scores: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*heads, "RANK", *(f"Match_{m}" for m in scores[0]["match"]), box=None)
    for cells, score in zip(labels, scores, strict=True):
        values = [score["rank"], *score["match"].values()]
        table.add_row(*cells, *("-" if value is None else f"{value:.4f}" for value in values))
    Console(markup=False, emoji=False, highlight=False, width=200).print(table)

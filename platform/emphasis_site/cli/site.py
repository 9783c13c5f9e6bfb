"""Commands for the site's own machine. Each sets up or migrates the home first."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emphasis_scorer import InputError

if TYPE_CHECKING:
    from emphasis_site.tasks.models import Task

app = typer.Typer()
team = typer.Typer(help="Manage teams.", no_args_is_help=True)
app.add_typer(team, name="team")

TaskSlug = Annotated[str, typer.Argument(metavar="TASK", help="The task's slug.")]


class QueueName(StrEnum):
    SCORING = "scoring"
    BASELINES = "baselines"


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    workers: Annotated[bool, typer.Option(help="Run one worker for each queue.")] = True,
) -> None:
    """Run the site and its workers."""
    open_site()
    from emphasis_site.serving import site

    site.serve(host, port, workers)


@app.command()
def worker(queue: QueueName = QueueName.SCORING) -> None:
    """Run one Celery worker, for scaling out."""
    open_site()
    from emphasis_site.jobs.models import Queue
    from emphasis_site.jobs.worker import run_worker

    run_worker(Queue(queue))


@app.command("import")
def import_(
    source: Annotated[str, typer.Argument(help="cad21, semeval2020, sample, or a task.toml.")],
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take the data files from here."),
    ] = None,
) -> None:
    """Create a task from a preset or a task.toml."""
    open_site()
    from emphasis_site.lifetime import import_task
    from emphasis_site.sample import install_sample

    task = install_sample() if source == "sample" else import_task(source, folder)
    print(f"Imported “{task}” at {task.get_absolute_url()}")
    for split in task.splits.all():
        gold = (
            "no gold yet"
            if not split.has_gold
            else "gold released"
            if split.released
            else "gold hidden"
        )
        print(f"  split {split}: {split.version.instances:,} {task.instance_noun}s, {gold}")
    for phase in task.phases.all():
        print(f"  phase {phase.slug}: {phase.state}, scores {phase.scores}")


@app.command()
def remove(
    slug: TaskSlug,
    yes: Annotated[bool, typer.Option("--yes", help="Also if teams have handed in runs.")] = False,
) -> None:
    """Delete a task with its teams, runs and files, such as the sample."""
    task = find_task(slug)
    from emphasis_site.lifetime import delete_task

    if (runs := task.submissions.exclude(team=None).count()) and not yes:
        raise InputError(f"Teams have handed in {runs} run(s). To delete them for good, add --yes.")
    delete_task(task)
    print(f"Removed “{task}”.")


@team.command()
def add(
    slug: TaskSlug,
    name: str,
    email: Annotated[str, typer.Option(metavar="ADDRESS", help="The first member's.")],
) -> None:
    """Create an approved team with one member, and print that member's API token."""
    task = find_task(slug)
    from emphasis_site.accounts.tokens import issue_token
    from emphasis_site.teams.roster import add_team

    user = add_team(task, name, email, actor=None)
    print(f"Added “{name}” to {task.slug}. The API token of {user} is shown only now:")
    print(issue_token(user, "Made by emphasis team add"))


def open_site() -> None:
    from emphasis_site import bootstrap

    bootstrap.open_site()


def find_task(slug: str) -> "Task":
    open_site()
    from emphasis_site.tasks.models import Task

    if task := Task.objects.filter(slug=slug).first():
        return task
    slugs = ", ".join(Task.objects.values_list("slug", flat=True)) or "none"
    raise InputError(f"There is no task {slug!r}. This site has: {slugs}.")

"""Commands that run the reference systems without a site."""

import json
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from emphasis_baselines.outputs import check_outputs
from emphasis_baselines.remedies import remedies
from emphasis_scorer import format_predictions, read_split
from emphasis_site.cli.options import DEFAULT_TASK, Cutoffs, Json, Task, rules_from, task_name

app = typer.Typer()
baseline = typer.Typer(help="Run the reference systems.", no_args_is_help=True)
app.add_typer(baseline, name="baseline")


class Devices(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


Predict = Annotated[Path, typer.Option("--predict", help="The input or gold file to predict.")]
Out = Annotated[Path, typer.Option("--out", help="The predictions file to write.")]
Device = Annotated[Devices, typer.Option("--device", help="auto takes a GPU if there is one.")]
Save = Annotated[Path | None, typer.Option("--save", help="A new folder to keep the run in.")]


@baseline.command("list")
def list_systems(as_json: Json = False) -> None:
    """List the systems, what each needs, and its models."""
    from emphasis_baselines.catalog import SYSTEMS

    if as_json:
        fields = ("name", "summary", "needs_train", "needs_select_on", "neural", "models")
        rows = [{field: getattr(each, field) for field in fields} for each in SYSTEMS.values()]
        print(json.dumps({"systems": rows}))
        return
    for system in SYSTEMS.values():
        print(f"{system.name:20}{system.summary}")
        if system.needs_train or system.needs_select_on:
            print(f"{'':22}needs:  {'--train' if system.needs_train else '--select-on'}")
        if system.models:
            print(f"{'':22}models: " + f"\n{'':30}".join(system.models))


@baseline.command()
@remedies()
def run(
    name: Annotated[str, typer.Argument(help="A system from `emphasis baseline list`.")],
    predict: Predict,
    out: Out,
    task: Task = DEFAULT_TASK,
    cutoffs: Cutoffs = None,
    train: Annotated[list[Path] | None, typer.Option(help="A gold file. Repeatable.")] = None,
    select_on: Annotated[
        Path | None, typer.Option(help="The gold file to choose attention heads on.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A hub name or a folder, in place of the system's models. Repeatable."),
    ] = None,
    resource: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=PATH", help="elmo=FOLDER, keyphrases=FILE or extra=GOLD. Repeatable."
        ),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in epochs=2."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    device: Device = Devices.auto,
    save: Save = None,
    progress: Annotated[
        Path | None, typer.Option(help="A file to append progress to, as lines of JSON.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="A JSON file for what reproduces the run.")
    ] = None,
) -> None:
    """Fit a system, and write its predictions for a file."""
    from emphasis_baselines.catalog import find_system
    from emphasis_baselines.fitting import fit, make_context, seen_before
    from emphasis_baselines.job import Job
    from emphasis_baselines.progress import Progress

    started = time.monotonic()
    system = find_system(name)
    resources: dict[str, list[Path]] = {}
    for kind, path in _pairs(resource, "--resource"):
        resources.setdefault(kind, []).append(Path(path).expanduser())
    inputs = [predict, select_on, *(train or ()), *(p for each in resources.values() for p in each)]
    check_outputs([out, progress, record], save, inputs)
    target = read_split(predict)
    job = Job(
        rules_from(task, cutoffs),
        train=read_split(*train) if train else None,
        select_on=read_split(select_on) if select_on else None,
        models=model or (),
        resources=resources,
        settings=dict(_pairs(setting, "--set")),
        seed=seed,
    )
    context = make_context(device.value, system.neural, Progress(progress))
    context.progress.begin(f"Running {name} for {task_name(task, job.rules)} on {context.device}")
    fitted = fit(system, job, context)
    out.write_text(format_predictions(target, fitted.predict(target, context)), encoding="utf-8")
    if save:
        fitted.save(save)
    caveats = seen_before(job, system, target)
    seconds = round(time.monotonic() - started, 2)
    if record:
        whole = {**fitted.record, "seconds": seconds, "notes": fitted.record["notes"] + caveats}
        record.write_text(json.dumps(whole) + "\n", encoding="utf-8")
    context.progress.say("\n".join([*caveats, f"Wrote {out} after {seconds:.0f} s."]))


@baseline.command("predict")
def predict_saved(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A saved run.")],
    predict: Predict,
    out: Out,
    device: Device = Devices.auto,
) -> None:
    """Write a saved run's predictions for a file."""
    ensemble([folder], predict, out, device)


@baseline.command()
@remedies()
def ensemble(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Saved runs.")],
    predict: Predict,
    out: Out,
    device: Device = Devices.auto,
    save: Save = None,
) -> None:
    """Write the mean of saved runs' predictions for a file."""
    from emphasis_baselines.fitting import make_context
    from emphasis_baselines.progress import Progress
    from emphasis_baselines.runs import MANIFEST, Run

    check_outputs([out], save, [predict, *(folder / MANIFEST for folder in folders)])
    target = read_split(predict)
    joined = Run.ensemble([Run.load(folder) for folder in folders])
    context = make_context(device.value, joined.neural, Progress())
    out.write_text(format_predictions(target, joined.predict(target, context)), encoding="utf-8")
    if save:
        joined.save(save)
    context.progress.say(f"Wrote {out}.")


@app.command()
@remedies()
def suggest(
    text_file: Annotated[Path, typer.Argument(help="The plain text of one slide.")],
    saved: Annotated[
        Path | None,
        typer.Option("--from", help="A saved run, in place of DistilBERT's best attention head."),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="How many words to emphasize. By default one in 8, at most 10."),
    ] = None,
    device: Device = Devices.auto,
) -> None:
    """Print a slide's text as Markdown, with the words to emphasize in bold."""
    from emphasis_baselines.fitting import make_context
    from emphasis_baselines.progress import Progress
    from emphasis_baselines.runs import Run
    from emphasis_baselines.suggestions import Slide, default_run
    from emphasis_baselines.text import read_text

    slide = Slide(read_text(text_file))
    chosen = Run.load(saved) if saved else default_run()
    context = make_context(device.value, chosen.neural, Progress(quiet=not sys.stderr.isatty()))
    markdown = slide.markdown(chosen.predict(slide.split, context), top)
    typer.echo(markdown.encode())  # UTF-8 even where a pipe's default is not


def _pairs(given: list[str] | None, option: str) -> list[tuple[str, str]]:
    parts = [each.partition("=") for each in given or ()]
    for name, _, value in parts:
        if not value:
            raise typer.BadParameter(f"write NAME=VALUE, not {name!r}.", param_hint=option)
    return [(name.strip(), value.strip()) for name, _, value in parts]

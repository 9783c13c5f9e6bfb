"""Commands that describe and build datasets."""

import json
import logging
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from emphasis_scorer import InputError, format_gold, format_input, read_split
from emphasis_site.cli.options import (
    DEFAULT_TASK,
    Cutoffs,
    Json,
    LengthEdges,
    Task,
    rules_from,
    task_name,
)

app = typer.Typer()
dataset = typer.Typer(
    help="Build a dataset: from PDF slides and their annotations to a task.", no_args_is_help=True
)
app.add_typer(dataset, name="dataset")


@app.command()
def describe(
    files: Annotated[list[Path], typer.Argument(help="Gold files, or input files.")],
    task: Task = DEFAULT_TASK,
    cutoffs: Cutoffs = None,
    length_edges: LengthEdges = None,
    pos: Annotated[bool, typer.Option(help="Have spaCy tag files that hold no POS tags.")] = True,
    as_json: Json = False,
) -> None:
    """Give the statistics of some files taken together: size, agreement, what is emphasized."""
    from emphasis_scorer import analysis
    from emphasis_scorer.analysis.report import NO_POS, description_text

    rules = rules_from(task, cutoffs, length_edges)
    split = read_split(*files)
    description = analysis.describe(split, rules, analysis.pos_tags(split) if pos else None)
    name, notes = task_name(task, rules), [NO_POS] if pos and description.pos is None else []
    if as_json:
        print(json.dumps({"task": name, **description.as_dict(), "notes": notes}, allow_nan=False))
    else:
        print(f"Task: {name}", description_text(description), *notes, sep="\n\n")


@dataset.command()
def extract(
    pdfs: Annotated[
        list[Path], typer.Argument(metavar="PDF...", help="One slide a page.", readable=False)
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The input file to write.")],
    csv: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The CSV file to write for a crowd platform.",
            show_default="NAME.crowd.csv beside --out",
        ),
    ] = None,
    min_tokens: Annotated[int, typer.Option(min=1, help="Leave out shorter slides.")] = 13,
    max_tokens: Annotated[int, typer.Option(min=1, help="Leave out longer slides.")] = 181,
    as_json: Json = False,
) -> None:
    """Turn PDF decks into an input file, and a CSV file with one row per slide."""
    from rich.console import Console
    from rich.progress import track

    from emphasis_scorer.dataset import extraction, files, report

    csv = csv or out.parent / f"{out.stem}.crowd.csv"
    files.check_targets([out, csv], pdfs)
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)  # it remarks on every odd font
    console = Console(stderr=True)
    queue = track(pdfs, "Reading", console=console, transient=True, disable=not console.is_terminal)
    found = extraction.extract(queue, min_tokens=min_tokens, max_tokens=max_tokens)
    failures = [f"{each.file}: {each.reason}" for each in found.failed]
    if not found.slides:
        causes = "".join(f"{failure}\n" for failure in failures) + report.left_out_text(found)
        raise InputError(f"{causes}No slide is left, so nothing was written.")
    texts = {out: format_input(found.split), csv: found.crowd_csv()}
    _finish(texts, found.as_dict(), report.extraction_text(found), failures, as_json)


@dataset.command()
def curate(
    input_file: Annotated[Path, typer.Argument(metavar="INPUT", help="What was annotated.")],
    annotations: Annotated[
        Path,
        typer.Argument(
            metavar="ANNOTATIONS", help="A CSV file: annotator, instance, tokens, passed_check."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The gold file to write.")],
    drop_failed: Annotated[
        bool,
        typer.Option("--drop-failed/--keep-failed", help="Drop whoever failed a check."),
    ] = True,
    min_kappa: Annotated[
        float, typer.Option(min=-1, max=1, help="Drop slides with a lower kappa; -1 keeps all.")
    ] = -0.05,
    drop_outliers: Annotated[
        bool,
        typer.Option(
            "--drop-outliers/--keep-outliers",
            help="On each slide, drop the annotator whose removal raises kappa most.",
        ),
    ] = True,
    no_filters: Annotated[
        bool, typer.Option("--no-filters", help="Turn all three filters off.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Turn raw annotations into a gold file, without careless work and disputed slides."""
    from emphasis_scorer.dataset import curation, files, report

    files.check_targets([out], [input_file, annotations])
    done = curation.curate(
        read_split(input_file),
        annotations,
        drop_failed=drop_failed and not no_filters,
        min_kappa=-1 if no_filters else min_kappa,
        drop_outliers=drop_outliers and not no_filters,
    )
    texts = {out: format_gold(done.gold)}
    _finish(texts, done.as_dict(), report.curation_text(done), done.warnings, as_json)


@dataset.command("split")
def split_(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="A gold file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same split.")] = 0,
    by_deck: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Keep each deck in one split. Give extract's CSV file."),
    ] = None,
    slug: Annotated[
        str | None, typer.Option(help="The task's name in addresses.", show_default="DIR's name")
    ] = None,
    title: Annotated[
        str | None, typer.Option(help="The task's title.", show_default="the slug")
    ] = None,
    task: Task = DEFAULT_TASK,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier split.")] = False,
    as_json: Json = False,
) -> None:
    """Split a gold file 70 / 10 / 20, and write a task.toml that is ready to import."""
    from emphasis_scorer.dataset import files, partition, report

    parts = partition(read_split(gold), seed=seed, decks=by_deck)
    slug = slug or "-".join(re.findall("[a-z0-9]+", out.resolve().name.lower()))[:50] or "slides"
    texts = {out / name: text for name, text in parts.files(slug, title or slug, task).items()}
    files.check_targets(list(texts), filter(None, [gold, by_deck]))
    # A new split would put test slides among the training slides that teams already have.
    if not force and (taken := next((path for path in texts if path.exists()), None)):
        raise InputError(f"{taken} exists. Give another folder, or --force to replace the split.")
    summary = f"Task: {slug}, scored as {task}\n{report.partition_text(parts)}"
    _finish(
        texts, {"slug": slug, "task": task, **parts.as_dict()}, summary, parts.warnings, as_json
    )
    if not as_json:
        print(f"Next: emphasis import {shlex.quote(str(out / 'task.toml'))}")


def _finish(
    texts: dict[Path, str],
    facts: dict[str, Any],
    summary: str,
    warnings: Iterable[str],
    as_json: bool,
) -> None:
    from emphasis_scorer.dataset.files import write_all

    write_all(texts)
    names = list(map(str, texts))
    if as_json:
        print(json.dumps({**facts, "files": names}, allow_nan=False))
    else:
        print(f"{summary}\nWrote {', '.join(names)}", flush=True)
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)

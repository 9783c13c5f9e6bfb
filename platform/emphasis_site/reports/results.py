"""The tables of a leaderboard."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from emphasis_scorer.rules import Slice
from emphasis_site.leaderboards.boards import Board
from emphasis_site.leaderboards.scores import ALL, matches_of
from emphasis_site.leaderboards.standings import Row
from emphasis_site.leaderboards.statistics import slice_names
from emphasis_site.reports.tables import Column, Table, count, figure, span, text, words
from emphasis_site.tasks.models import Task


def results_table(board: Board, slice_name: str = ALL) -> Table:
    """A board without scores has the same columns, and only its names."""
    task = board.phase.task
    others = slice_names(task.rules)[1:] if slice_name == ALL else []
    columns = [
        Column("place", "Place", text),
        *(words("team", ""), words("", "Team"), Column("baseline")),
        *(Column("rank", "RANK"), Column("", "95% interval", span)),
        *(Column("interval_low"), Column("interval_high"), Column("tied_with_leader")),
    ]
    for m in task.cutoffs:
        columns += [Column(f"match_{m}"), Column(f"match_{m}_place")]
        columns.append(words("", f"Match_{m}"))
    columns += [*(Column(f"rank_{name}") for name in others), words("caveats", "")]

    def values(row: Row) -> list[Any]:
        tied = board.is_tied(row, slice_name)
        cells: list[Any] = [row.place, row.name, _printed_name(row, tied), row.is_baseline]
        if row.stored:
            part = row.part(slice_name)
            cells += [part["rank"], part["interval"], *(part["interval"] or (None, None)), tied]
            places = row.match_places or [None] * len(task.cutoffs)
            for value, place in zip(matches_of(part), places, strict=True):
                cells += [value, place, figure(value) + (f" ({place})" if place else "")]
            cells += [row.part(name)["rank"] for name in others]
        return [*cells, *[None] * (len(columns) - len(cells) - 1), "; ".join(row.caveats)]

    rows = list(map(values, board.ranking(slice_name)))
    return Table("results", _results_caption(board, slice_name), columns, rows)


def length_table(board: Board) -> Table:
    """The mean over all teams, by slice."""
    task, references = board.phase.task, board.references
    columns = [
        *(words("slice", "Length"), words("tokens", "Tokens")),
        Column("instances", f"{task.instance_noun.capitalize()}s", count),
        *(Column(f"match_{m}", f"Match_{m}") for m in task.cutoffs),
        Column("rank", "RANK"),
        *(Column(f"{each.name.lower()}_rank", each.name) for each in references),
    ]
    rows = []
    for name, tokens, instances in slice_sizes(task, board.version.lengths):
        parts = [row.part(name) for row in board.teams]
        matches = [mean([part["match"][str(m)] for part in parts]) for m in task.cutoffs]
        ranks = [
            mean([part["rank"] for part in parts]),
            *(each.parts[name]["rank"] for each in references),
        ]
        rows.append([name, tokens, instances, *matches, *ranks])
    caption = [
        f"Scores by {task.instance_noun} length, averaged over {_teams(board)}.",
        f"Longer {task.instance_noun}s are harder by chance alone.",
        *(each.meaning for each in references),
    ]
    return Table("length", " ".join(caption), columns, rows)


def slices_table(board: Board, rows: Sequence[Row] | None = None) -> Table:
    """Each row's RANK by slice, then the teams' mean and the references."""
    noun, names = board.phase.task.instance_noun, slice_names(board.phase.task.rules)[1:]
    lines: list[list[Any]] = [
        [_printed_name(row, None), *(row.part(name)["rank"] for name in names)]
        for row in (board.rows if rows is None else rows)
    ]
    if len(board.teams) > 1:
        means = (mean([row.part(name)["rank"] for row in board.teams]) for name in names)
        lines.append([f"Mean of {_teams(board)}", *means])
    lines += [
        [each.name, *(each.parts[name]["rank"] for name in names)] for each in board.references
    ]
    columns = [words("team", "Team"), *(Column(f"rank_{n}", n.capitalize()) for n in names)]
    caption = f"RANK by {noun} length. Longer {noun}s are harder by chance alone."
    return Table("length-by-team", caption, columns, lines)


def slice_sizes(task: Task, lengths: Sequence[int]) -> list[tuple[str, str, int]]:
    """Each slice's name, range of lengths and number of instances, after those of the whole."""
    return [(ALL, "any", len(lengths))] + [
        (
            part.name,
            token_range(part),
            sum(part.shortest <= length <= (part.longest or length) for length in lengths),
        )
        for part in task.rules.slices
    ]


def token_range(part: Slice) -> str:
    if part.longest is None:
        return f"over {part.shortest - 1}"
    return f"up to {part.longest}" if part.shortest == 1 else f"{part.shortest} to {part.longest}"


def mean(values: Sequence[float | None]) -> float | None:
    """Runs on one gold leave out the same instances, so all values are defined or none is."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _printed_name(row: Row, tied: bool | None) -> str:
    if row.is_baseline:
        return f"{row.name} ({', '.join(['baseline', *row.caveats])})"
    return f"{row.name}†" if tied and row.place != 1 else row.name


def _teams(board: Board) -> str:
    return "1 team" if len(board.teams) == 1 else f"{len(board.teams):,} teams"


def _results_caption(board: Board, slice_name: str) -> str:
    phase, noun = board.phase, board.phase.task.instance_noun
    what = f"official results, version {board.snapshot.number}" if board.snapshot else "leaderboard"
    where = "" if slice_name == ALL else f", on the {slice_name} {noun}s"
    title = f"{phase.task}: {phase} {what}{where}."
    if not board.shows_scores:
        return f"{title} No scores are public."
    marks = (
        "Teams marked † cannot be told from the leader (sign-flip test at the 5% level, "
        f"corrected for {_teams(board)})."
        if slice_name in board.tied
        else "The teams have not yet been tested against the leader."
    )
    intervals = f"Intervals come from resampling the {noun}s."
    places = "Each Match_m has the team's place on it in brackets."
    return " ".join([title, places, intervals, *([marks] if board.teams else [])])

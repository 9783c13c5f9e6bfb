"""The public leaderboard, live or frozen."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from emphasis_site.fetching import get_phase
from emphasis_site.leaderboards.boards import Board, public_board
from emphasis_site.leaderboards.standings import ranked
from emphasis_site.teams.models import Team


def leaderboard(request: HttpRequest, task: str, phase: str) -> HttpResponse:
    board = public_board(get_phase(task, phase))
    return render(request, "leaderboards/board.html", board_context(request, board))


def results(request: HttpRequest, task: str, phase: str, number: int) -> HttpResponse:
    found = get_phase(task, phase)
    board = public_board(found, get_object_or_404(found.snapshots, number=number))
    return render(request, "leaderboards/board.html", board_context(request, board))


def board_context(request: HttpRequest, board: Board) -> dict[str, Any]:
    phase, task = board.phase, board.phase.task
    lengths = phase.split.version.lengths
    slices = [
        (part, sum(part.shortest <= length <= (part.longest or length) for length in lengths))
        for part in task.rules.slices
    ]
    name = request.GET.get("slice") or None
    if name and name not in [part.name for part, _ in slices]:
        raise Http404
    rows = [(row, None) for row in board.rows]
    return {
        "task": task,
        "phase": phase,
        "board": board,
        "slices": slices,
        "slice_name": name,
        "rows": [(row, row.part(name)) for row in ranked(board.rows, name)]
        if board.shows_scores
        else rows,
        "own_team": Team.objects.of(request.user, task),
        "snapshots": list(phase.snapshots.all()),
    }

"""The best score over time."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from emphasis_site import visibility
from emphasis_site.leaderboards.boards import Board
from emphasis_site.submissions.counting import merit
from emphasis_site.submissions.models import Evaluation


@dataclass(frozen=True)
class Record:
    at: datetime
    team: str
    rank: float


def records(board: Board) -> list[Record]:
    """Each run that was better than all before it, among those of the teams on the board."""
    return board.remember(records, lambda: _records(board)) if board.shows_scores else []


def _records(board: Board) -> list[Record]:
    names = {row.team_id: row.name for row in board.teams}
    runs = Evaluation.objects.filter(
        version=board.version, submission__phase=board.phase, rank__isnull=False
    )
    kept = Q(submission__removed_at=None)
    if not visibility.past_records_are_public(board.counts):
        runs = runs.filter(pk__in=[row.evaluation_id for row in board.teams])
    elif board.snapshot:
        then = board.snapshot.frozen_at
        runs = runs.filter(kept | Q(submission__removed_at__gt=then), scored_at__lte=then)
    else:
        runs = runs.filter(kept)
    found: list[Record] = []
    for at, team, rank in runs.order_by("submission__submitted_at", "pk").values_list(
        "submission__submitted_at", "submission__team", "rank"
    ):
        if (
            team in names
            and rank is not None
            and (not found or merit(rank) > merit(found[-1].rank))
        ):
            found.append(Record(at, names[team], rank))
    return found

"""A leaderboard as the public may see it. The page, the API and the exports all start here."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from emphasis_site import visibility
from emphasis_site.leaderboards import standings
from emphasis_site.leaderboards.models import Snapshot
from emphasis_site.leaderboards.standings import Row
from emphasis_site.tasks.models import Phase


@dataclass(frozen=True)
class Board:
    phase: Phase
    rows: list[Row]
    shows_scores: bool
    snapshot: Snapshot | None = None


def public_board(phase: Phase, snapshot: Snapshot | None = None) -> Board:
    """The same for every viewer, organizers too, so that it can be shared and cached."""
    shows_scores = visibility.scores_are_public(phase) and phase.split.has_gold
    rows = _rows(phase, snapshot, shows_scores, phase.task.revision)
    return Board(phase, rows, shows_scores, snapshot)


def organizers_board(phase: Phase, snapshot: Snapshot | None = None) -> Board:
    """With every score. Only the panel, which has checked the viewer, may ask for it."""
    shows_scores = phase.split.has_gold
    rows = _rows(phase, snapshot, shows_scores, phase.task.revision)
    return Board(phase, rows, shows_scores, snapshot)


@lru_cache(maxsize=16)
def _rows(phase: Phase, snapshot: Snapshot | None, shows_scores: bool, revision: UUID) -> list[Row]:
    """`revision` is there for the cache: any change in the task gives it a new value."""
    if snapshot is None:
        if shows_scores:
            return standings.live_rows(phase, phase.split.version)
        return standings.unscored_rows(phase)
    rows = standings.frozen_rows(snapshot)
    if shows_scores:
        return rows
    return standings.by_name(Row(row.name, row.team_id, row.baseline_id) for row in rows)

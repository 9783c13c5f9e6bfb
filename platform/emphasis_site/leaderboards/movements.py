"""How a gold correction would move the teams. For organizers only."""

from dataclasses import dataclass

from emphasis_site.leaderboards.standings import Row, live_rows
from emphasis_site.tasks.models import Phase, SplitVersion


@dataclass(frozen=True)
class Movement:
    before: Row | None
    after: Row

    @property
    def places_gained(self) -> int:
        if self.before and self.before.place and self.after.place:
            return self.before.place - self.after.place
        return 0


def movements(phase: Phase, draft: SplitVersion) -> list[Movement]:
    before = {(row.team_id, row.baseline_id): row for row in live_rows(phase, phase.split.version)}
    return [
        Movement(before.get((row.team_id, row.baseline_id)), row) for row in live_rows(phase, draft)
    ]

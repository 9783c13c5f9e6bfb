"""Who stands where, from stored evaluations. These rows hold scores: `boards` guards them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q

from emphasis_site.leaderboards.models import Snapshot
from emphasis_site.submissions.counting import merit
from emphasis_site.submissions.models import BaselineRun, Entry, Evaluation
from emphasis_site.tasks.models import Phase, SplitVersion
from emphasis_site.teams.models import Team, anonymous_name
from emphasis_site.text import name_key


@dataclass(frozen=True)
class Row:
    """A team, or with `baseline_id` a baseline. Without its score, a row has no place."""

    name: str
    team_id: int | None = None
    baseline_id: int | None = None
    evaluation_id: int | None = None
    score: dict[str, Any] | None = None
    place: int | None = None

    @property
    def is_baseline(self) -> bool:
        return self.baseline_id is not None

    def part(self, slice_name: str | None) -> dict[str, Any]:
        """The score over all instances, or over one slice: both have `rank` and `match`."""
        assert self.score is not None
        if slice_name is None:
            return self.score
        return next(part for part in self.score["slices"] if part["name"] == slice_name)


def places(values: Sequence[float | None]) -> list[int | None]:
    """Equal values share a place, as in 1, 2, 2, 4. An undefined value has none."""
    first: dict[float, int] = {}
    for place, value in enumerate(sorted(map(merit, values), reverse=True), start=1):
        first.setdefault(value, place)
    return [None if value is None else first[merit(value)] for value in values]


def ranked(rows: Iterable[Row], slice_name: str | None = None) -> list[Row]:
    """Best first, with places for the teams. Baselines stand among them and take none."""
    rows = sorted(
        by_name(rows), key=lambda row: (-merit(row.part(slice_name)["rank"]), row.is_baseline)
    )
    ranks = [None if row.is_baseline else row.part(slice_name)["rank"] for row in rows]
    return [replace(row, place=place) for row, place in zip(rows, places(ranks), strict=True)]


def by_name(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: name_key(row.name))


def live_rows(phase: Phase, version: SplitVersion) -> list[Row]:
    """The counted run of each competing team, and the baselines, against one gold version."""
    entries = Entry.objects.filter(
        phase=phase, version=version, team__approved=True, team__standing=Team.Standing.ACTIVE
    ).values_list("team", "team__name", "team__anonymous", phase.counts, f"{phase.counts}__score")
    rows = [
        Row(anonymous_name(team) if anonymous else name, team, None, evaluation, score)
        for team, name, anonymous, evaluation, score in entries
    ]
    runs = {run.submission_id: run for run in _baselines(phase).values()}
    scored = Evaluation.objects.filter(version=version, submission__in=runs).exclude(scored_at=None)
    for evaluation, submission, score in scored.values_list("pk", "submission", "score"):
        rows.append(Row(str(runs[submission]), None, runs[submission].pk, evaluation, score))
    return ranked(rows)


def unscored_rows(phase: Phase) -> list[Row]:
    """Everyone who has a run in the phase, in order of name. No score is read."""
    teams = phase.task.teams.competing().filter(
        Q(submissions__phase=phase, submissions__removed_at=None)
    )
    rows = [
        Row(team.public_name, team.pk)
        for team in teams.only("name", "anonymous", "task").distinct()
    ]
    return by_name(rows + [Row(name, None, run.pk) for name, run in _baselines(phase).items()])


def frozen_rows(snapshot: Snapshot) -> list[Row]:
    """Places and scores are as they were frozen. A wish for anonymity is honoured at any time."""
    run = "evaluation__submission"
    rows = snapshot.rows.values_list(
        "name",
        f"{run}__team__anonymous",
        f"{run}__team",
        f"{run}__baseline",
        "evaluation",
        "evaluation__score",
    )
    return ranked(
        Row(anonymous_name(team) if anonymous else name, team, baseline, evaluation, score)
        for name, anonymous, team, baseline, evaluation, score in rows
    )


def _baselines(phase: Phase) -> dict[str, BaselineRun]:
    """The latest finished run under each name, from any phase on the same split."""
    runs = BaselineRun.objects.filter(
        phase__split=phase.split_id, submission__isnull=False, submission__removed_at=None
    )
    return {str(run): run for run in runs.defer("log").order_by("pk")}

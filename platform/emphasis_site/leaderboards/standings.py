"""Who stands where, from stored evaluations. These rows hold scores: `boards` guards them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from emphasis_site.leaderboards.caveats import caveats_of
from emphasis_site.leaderboards.models import Snapshot
from emphasis_site.leaderboards.scores import ALL, Part, StoredScore, as_text, scores_by_id
from emphasis_site.submissions.models import BaselineRun, Entry, Evaluation, Submission
from emphasis_site.tasks.models import Phase, SplitVersion
from emphasis_site.teams.models import Team, anonymous_name
from emphasis_site.text import name_key

_name_key = lru_cache(maxsize=4096)(name_key)


class Row(NamedTuple):
    """A team, or with `baseline_id` a baseline. Only `ranked` gives a row its places."""

    name: str
    team_id: int | None = None
    baseline_id: int | None = None
    evaluation_id: int | None = None
    stored: StoredScore | None = None
    caveats: tuple[str, ...] = ()
    place: int | None = None
    match_places: tuple[int | None, ...] = ()

    @property
    def is_baseline(self) -> bool:
        return self.baseline_id is not None

    @property
    def key(self) -> str:
        """Names the row in an address, and keeps doing so when another of its runs counts."""
        return f"baseline-{self.baseline_id}" if self.is_baseline else f"team-{self.team_id}"

    @property
    def score(self) -> Part | None:
        return self.stored.parts[ALL] if self.stored else None

    def part(self, slice_name: str) -> Part:
        assert self.stored is not None
        return self.stored.parts[slice_name]

    def merits(self, slice_name: str) -> tuple[float, ...]:
        assert self.stored is not None
        return self.stored.merits[slice_name]


def places(merits: Sequence[float]) -> list[int | None]:
    """Equal merits share a place, as in 1, 2, 2, 4. That of an undefined score has none."""
    first = dict(zip(sorted(merits), range(len(merits), 0, -1), strict=True))
    return [first[merit] if merit >= 0 else None for merit in merits]


def ranked(rows: Iterable[Row], slice_name: str = ALL) -> list[Row]:
    """Best first, with places for the teams. Baselines stand among them and take none."""
    teams: list[Row] = []
    baselines: list[Row] = []
    for row in by_name(rows):
        (teams if row.baseline_id is None else baselines).append(row)
    columns = map(places, zip(*[row.merits(slice_name) for row in teams], strict=True))
    placed = [
        Row._make((*row[:-2], each[0], each[1:]))
        for row, each in zip(teams, zip(*columns, strict=True), strict=True)
    ]
    return sorted(placed + baselines, key=lambda row: row.merits(slice_name)[0], reverse=True)


def by_name(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (_name_key(row.name), row.team_id or 0))


def live_rows(phase: Phase, version: SplitVersion) -> list[Row]:
    """The counted run of each competing team, and the baselines, against one gold version."""
    # Joined in the database, these two take ten times as long while its planner's counts lag.
    names = _public_names(phase.task.teams.competing())
    entries = Entry.objects.filter(phase=phase, version=version).values_list(
        "team", phase.counts, as_text(f"{phase.counts}__submission")
    )
    counted = [entry for entry in entries if entry[0] in names]
    baselines = {run.pk: run for run in _baselines(phase).values()}
    scored = Evaluation.objects.filter(version=version, submission__baseline__in=baselines)
    finished = scored.exclude(scored_at=None).values_list(
        "submission__baseline", "pk", as_text("submission")
    )
    scores = scores_by_id(version, {pk: run for _, pk, run in [*counted, *finished]})
    rows = [Row(names[team], team, None, pk, scores[pk]) for team, pk, _ in counted]
    for baseline, pk, _ in finished:
        run = baselines[baseline]
        rows.append(Row(str(run), None, baseline, pk, scores[pk], caveats_of(run)))
    return ranked(rows)


def unscored_rows(phase: Phase) -> list[Row]:
    """Everyone who has a run in the phase, in order of name. No score is read."""
    runs = Submission.objects.kept().filter(phase=phase, team=OuterRef("pk"))
    names = _public_names(phase.task.teams.competing().filter(Exists(runs)))
    rows = [Row(name, team) for team, name in names.items()]
    for name, run in _baselines(phase).items():
        rows.append(Row(name, None, run.pk, caveats=caveats_of(run)))
    return by_name(rows)


def frozen_rows(snapshot: Snapshot) -> list[Row]:
    """Places and scores are as they were frozen. A wish for anonymity is honoured at any time."""
    run = "evaluation__submission"
    frozen = list(
        snapshot.rows.values_list(
            "name",
            f"{run}__team__anonymous",
            f"{run}__team",
            f"{run}__baseline",
            "evaluation",
            as_text(run),
        )
    )
    baselines = BaselineRun.objects.filter(pk__in=[row[3] for row in frozen if row[3]])
    caveats = {each.pk: caveats_of(each) for each in baselines.defer("log")}
    scores = scores_by_id(snapshot.version, {row[4]: row[5] for row in frozen})
    return ranked(
        Row(
            anonymous_name(team) if anonymous else name,
            *(team, baseline, evaluation, scores[evaluation], caveats.get(baseline, ())),
        )
        for name, anonymous, team, baseline, evaluation, _ in frozen
    )


def _public_names(teams: QuerySet[Team]) -> dict[int, str]:
    rows = teams.order_by().values_list("pk", "name", "anonymous")
    return {team: anonymous_name(team) if anonymous else name for team, name, anonymous in rows}


def _baselines(phase: Phase) -> dict[str, BaselineRun]:
    """The latest finished run under each name, from any phase on the same split."""
    runs = BaselineRun.objects.filter(
        phase__split=phase.split_id, submission__isnull=False, submission__removed_at=None
    )
    return {str(run): run for run in runs.defer("log").order_by("pk")}

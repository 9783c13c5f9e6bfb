"""The one place that decides who may see which score and which gold.

Every page, route, download and mail asks here. Whatever derives from a score counts as the score:
its place, its slices and interval, and which of a team's runs is the best.
"""

from emphasis_site.accounts.models import Viewer
from emphasis_site.tasks.models import Phase, Split, Task
from emphasis_site.teams.models import Team


def scores_of(phase: Phase) -> str:
    """The phase's setting, unless another phase hides scores that this one would give away."""
    return Phase.Scores.HIDDEN if phase.held_by() else phase.scores


def scores_are_public(phase: Phase) -> bool:
    return scores_of(phase) == Phase.Scores.PUBLIC


def may_see_runs(viewer: Viewer, task: Task, team: Team | None) -> bool:
    """A team's receipts, files and warnings are for its members and the task's organizers."""
    return (team is not None and team.has_member(viewer)) or task.is_organized_by(viewer)


def may_see_scores(viewer: Viewer, phase: Phase, team: Team | None) -> bool:
    """The scores of all of a team's runs, or with no team, of the baselines."""
    if phase.task.is_organized_by(viewer):
        return True
    if team is None:
        return scores_are_public(phase)
    return scores_of(phase) != Phase.Scores.HIDDEN and team.has_member(viewer)


def gold_is_released(split: Split) -> bool:
    """Also required for per-instance results and tie-break ranges, which betray the gold."""
    return split.released and split.has_gold


def may_analyse_run(viewer: Viewer, phase: Phase, team: Team | None) -> bool:
    """Comparing a run that is not on the board, or opening its instances.

    A paired test is one more measurement of the gold. A team that could test all its n runs against
    each other would get about n² measurements for n tries, so this waits for the gold's release.
    """
    if phase.task.is_organized_by(viewer):
        return True
    return gold_is_released(phase.split) and may_see_scores(viewer, phase, team)


def comparison_decimals(split: Split) -> int:
    """Further digits would tell a reader nothing, and someone who probes a hidden gold much."""
    return 6 if gold_is_released(split) else 3


def past_records_are_public(counts: str) -> bool:
    """Only where the best run counts has each run that set a record been on the board."""
    return counts == Phase.Counts.BEST

"""Fetch and authorize in one step. What is not yours to see is as absent as what does not exist."""

from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404

from emphasis_site import visibility
from emphasis_site.accounts.models import Viewer
from emphasis_site.submissions.models import Submission
from emphasis_site.tasks.models import Phase, Task


def get_task(task: str) -> Task:
    if found := Task.objects.filter(slug=task).first():
        return found
    raise Http404(f"There is no task {task!r}.")


def get_phase(task: str, phase: str) -> Phase:
    phases = Phase.objects.select_related("task", "split__published")
    if found := phases.filter(task__slug=task, slug=phase).first():
        return found
    slugs = ", ".join(get_task(task).phases.values_list("slug", flat=True)) or "none"
    raise Http404(f"The task {task} has no phase {phase!r}. It has: {slugs}.")


def get_organized_task(viewer: Viewer, task: str) -> Task:
    return get_object_or_404(Task.objects.organized_by(viewer), slug=task)


def get_organized_phase(viewer: Viewer, task: str, phase: str) -> Phase:
    get_organized_task(viewer, task)
    return get_phase(task, phase)


def get_submission(viewer: Viewer, id: UUID) -> Submission:
    runs = Submission.objects.select_related("task", "team", "phase__split__published")
    run = runs.filter(pk=id).first()
    if run and visibility.may_see_runs(viewer, run.task, run.team):
        return run
    raise Http404("There is no such submission, or it is not your team's.")

"""Whatever the hidden gold and scores are, everyone but the organizers gets the same bytes.

That covers more than a search for a planted number would: order, marks and cache entries too.
"""

import re

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from tests import toy
from tests.site.cast import PANEL, change, file, work
from tests.site.walking import every_url

from emphasis_scorer import format_predictions, read_split
from emphasis_site.jobs.models import Job
from emphasis_site.submissions import baselines
from emphasis_site.submissions.models import BaselineRun
from emphasis_site.tasks.changes import changing

QUERIES = ["", "?slice=long", "?sort=rank"]


@pytest.fixture(autouse=True)
def _played(time_machine, task, captain, rival, organizer, monkeypatch):
    """A hidden phase in which the best run counts, with a baseline and frozen results."""

    def stand_in(arguments, folder, run, job):
        (folder / "baseline.predictions.txt").write_bytes(toy.predictions(2, toy.TEST))
        (folder / "record.json").write_text("{}")

    time_machine.move_to("2027-01-01T00:00:00Z", tick=False)
    monkeypatch.setattr(baselines, "run_command", stand_in)
    change("evaluation", counts="best")
    captain.submit(3, "evaluation")
    tied = [1, 0, 0, 1, 1, 1, 0, 0, 0, 0, *range(8)]
    captain.upload(format_predictions(read_split(toy.TEST), tied).encode(), "evaluation")
    rival.submit(1, "evaluation")
    run = BaselineRun(phase=task.phases.get(slug="post-evaluation"), system="random")
    baselines.start_baseline(run, None)
    work("baselines")
    work()
    organizer.send(f"{PANEL}/phases/evaluation/standings/")


def swap_the_hidden_gold(task):
    """Rewrite history as if the gold had always been another, and score all runs again."""
    version = task.splits.get(name="test").version
    with changing(task):
        version.file = default_storage.save("swapped", ContentFile(toy.CORRECTED))
        version.digest = read_split(toy.CORRECTED).digest
        version.save()
        Job.objects.filter(kind="score").update(state="queued", last_attempt=9)
    work()


def crawl(client, urls):
    pages = {}
    for url in urls:
        for query in QUERIES if re.search("leaderboard|results", url) else [""]:
            response = client.get(url + query)
            assert response.status_code < 500, url
            body = re.sub(rb"\b[A-Za-z0-9]{64}\b", b"", response.getvalue())  # CSRF tokens
            pages[url + query] = (response.status_code, body)
    return pages


def differences(task, client, organizer):
    urls = [url for url in every_url(task) if not url.startswith("/accounts/2fa/")]
    crawl(client, urls)  # the first pass uses up one-time messages
    organizer.get(f"{PANEL}/phases/evaluation/standings/")  # fills caches with hidden scores
    before = crawl(client, urls)
    swap_the_hidden_gold(task)
    organizer.get(f"{PANEL}/phases/evaluation/standings/")
    after = crawl(client, urls)
    return [url for url in before if before[url] != after[url]]


@pytest.mark.parametrize("who", ["visitor", "rival", "teammate", "stranger"])
def test_nothing_depends_on_a_hidden_score_or_gold(request, task, organizer, who, mailoutbox):
    assert differences(task, request.getfixturevalue(who), organizer) == []
    assert mailoutbox == []


def test_the_walk_does_notice_scores_where_they_are_shown(task, organizer):
    assert f"{PANEL}/phases/evaluation/standings/" in differences(task, organizer, organizer)


def test_own_scores_show_a_team_only_its_own(task, rival, organizer):
    change("post-evaluation", scores="own")
    change("evaluation", scores="own")
    own = rival.team.submissions.get().pk
    assert set(differences(task, rival, organizer)) == {
        "/tasks/toy/team/",
        f"/submissions/{own}/",
        f"/api/v1/submissions/{own}",
        "/api/v1/tasks/toy/phases/evaluation/submissions",
    }


def test_a_correction_under_review_shows_nowhere(task, teammate, organizer):
    change("evaluation", scores="public")
    organizer.send(f"{PANEL}/splits/test/change/", action="release")
    work()
    urls = [url for url in every_url(task) if not url.startswith("/accounts/")]
    crawl(teammate, urls)
    before = crawl(teammate, urls)
    organizer.send(f"{PANEL}/splits/test/", uploads=file(toy.CORRECTED))
    work()
    after = crawl(teammate, urls)
    assert [url for url in before if before[url] != after[url]] == []


def test_the_range_of_tie_breaks_needs_released_gold(captain, organizer):
    change("evaluation", scores="public")
    run = captain.team.submissions.get(number=2)
    assert run.evaluations.get().tie_warning not in captain.run(run.pk)["warnings"]
    organizer.send(f"{PANEL}/splits/test/change/", action="release")
    assert run.evaluations.get().tie_warning in captain.run(run.pk)["warnings"]


@pytest.mark.parametrize("who", ["visitor", "rival", "stranger"])
def test_others_get_neither_a_teams_runs_nor_the_panel(request, task, captain, who):
    client = request.getfixturevalue(who)
    runs = [str(run.pk) for run in captain.team.submissions.all()]
    private = [
        url for url in every_url(task) if url.startswith(PANEL) or any(r in url for r in runs)
    ]
    events = task.events.count()
    for url in private:
        for response in client.get(url), client.post(url, {"action": "release", "slug": "toy"}):
            assert response.status_code in (302, 401, 403, 404, 405), url
    assert task.events.count() == events

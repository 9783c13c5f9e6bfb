"""Every upload that got a 202 reaches a final state by itself, whatever breaks."""

import os
import resource
import signal
import threading
from contextlib import suppress
from pathlib import Path

import httpx
from tests.faults.uploads import only_with_services, only_without_them
from tests.live import until


def health(site):
    return site.http.get("/healthz").json()


def scoring_workers(site):
    """The process ids of the workers that have reported in."""
    names = site.sql("SELECT name FROM jobs_worker WHERE queue = 'scoring' ORDER BY seen_at")
    return [int(name.partition("-")[2].partition("@")[0]) for (name,) in names]


def is_gone(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    return True


def stored_files(site):
    return sorted(path for path in (site.folder / "home" / "files").rglob("*") if path.is_file())


def test_without_a_worker_everyone_is_told_and_the_run_waits(site, team):
    until(lambda: health(site)["queues"]["scoring"]["workers"] == 0)
    id = team.upload()
    assert "No worker is running" in team.run(id)["notice"]
    report = health(site)
    assert report["status"] == "degraded"
    assert report["queues"]["scoring"]["oldest_waiting_seconds"] >= 0
    assert "No scoring worker" in site.run("health", "--worker", "scoring", status=1)

    site.spawn("worker")

    team.assert_all_scored()
    assert team.run(id)["notice"] is None


def test_a_worker_killed_in_mid_job(site, team):
    id = team.upload()
    with team.stalling(id) as reach_attempt:
        worker = site.spawn("worker")
        reach_attempt(1)
        team.upload()
        worker.kill()
    site.spawn("worker")
    team.assert_all_scored()
    assert team.job_of(id)[2] == 2


@only_without_them
def test_a_job_that_always_kills_its_worker_fails_for_free(site, team):
    tries = team.tries_left()
    id = team.upload()
    site.server.terminate()
    site.server.wait()
    with team.stalling(id) as reach_attempt:
        site.serve()  # with workers, which it replaces when they die
        for attempt in (1, 2, 3):
            reach_attempt(attempt)
            worker = until(lambda: [pid for pid in scoring_workers(site) if not is_gone(pid)])[-1]
            os.kill(worker, signal.SIGKILL)
        until(lambda: team.run(id)["status"] == "failed")
    assert team.tries_left() == tries
    del team.ranks[id]
    team.upload()
    team.assert_all_scored()
    site.server.terminate()
    site.server.wait()
    site.serve("--no-workers")


def test_the_whole_site_killed_amid_uploads(site, team):
    def keep_uploading():
        with suppress(httpx.TransportError):
            while True:
                team.try_upload()

    id = team.upload()
    site.server.terminate()
    site.server.wait()
    with team.stalling(id) as reach_attempt:
        site.serve()
        reach_attempt(1)
        worker = until(lambda: [pid for pid in scoring_workers(site) if not is_gone(pid)])[-1]
        uploader = threading.Thread(target=keep_uploading)
        uploader.start()
        until(lambda: len(team.ranks) > 5)
        checker = site.checker()
        site.server.kill()
        uploader.join()
        until(lambda: is_gone(worker) and is_gone(checker))
    site.serve("--no-workers").spawn("worker")
    team.assert_all_scored()


@only_without_them
def test_the_process_that_checks_uploads_is_replaced(site, team):
    team.upload()
    checker = site.checker()
    os.kill(checker, signal.SIGKILL)
    until(lambda: not Path(f"/proc/{checker}").exists())
    team.upload()
    site.spawn("worker")
    team.assert_all_scored()


@only_without_them
def test_read_only_storage_refuses_an_upload_and_keeps_nothing_of_it(site, team):
    team.upload()
    tries, files = team.tries_left(), stored_files(site)
    folder = site.folder / "home" / "files" / "submissions"
    folder.chmod(0o500)
    try:
        refused = team.try_upload()
        site.spawn("worker")
        team.assert_all_scored()
    finally:
        folder.chmod(0o700)
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
    assert "could not store" in refused.json()["detail"]
    assert (team.tries_left(), stored_files(site)) == (tries, files)


def test_a_full_disk_refuses_an_upload_and_keeps_nothing_of_it(site, team):
    """A cap on the size of files fails a write halfway, as a full disk does."""
    team.upload()
    tries, files = team.tries_left(), stored_files(site)
    limits = resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        # These fail in the storage, in the web server's spool, and on SQLite in the database.
        paddings = [b"\n" * 5000, (b" " * 999 + b"\n") * 2000, *([] if site.redis else [b""])]
        refused = [team.try_upload(padding) for padding in paddings]
    finally:
        resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, limits)
    assert {response.status_code for response in refused} == {503}
    assert all("Try again" in response.json()["detail"] for response in refused)
    assert (team.tries_left(), stored_files(site)) == (tries, files)
    team.upload()
    site.spawn("worker")
    team.assert_all_scored()


def assert_messages_arrive(site, team):
    def scores_without_the_detour():
        detours = site.log.read_text().count("No message arrives")
        team.upload()
        team.assert_all_scored()
        return site.log.read_text().count("No message arrives") == detours

    until(scores_without_the_detour)
    assert health(site)["broker"] is True


@only_with_services
def test_redis_stopped_frozen_and_restarted_empty(site, team):
    team.upload()  # its message is lost with the broker
    site.redis.stop()
    team.upload()
    assert (health(site)["broker"], site.http.get("/healthz").status_code) == (False, 200)
    site.spawn("worker")
    team.assert_all_scored()  # from the database alone
    site.redis.start()
    assert_messages_arrive(site, team)

    site.redis.process.send_signal(signal.SIGSTOP)
    try:
        team.upload()
        assert health(site)["broker"] is False
        team.assert_all_scored()
    finally:
        site.redis.process.send_signal(signal.SIGCONT)
    assert_messages_arrive(site, team)

    site.redis.stop()
    team.upload()
    site.redis.start()
    team.assert_all_scored()
    assert_messages_arrive(site, team)


@only_with_services
def test_a_message_delivered_twice(site, team):
    with site.redis.client() as redis:
        redis.delete("scoring")
        until(lambda: team.upload() and redis.llen("scoring"))
        for message in redis.lrange("scoring", 0, -1):
            redis.lpush("scoring", message, message)
        ids = list(team.ranks)
        site.spawn("worker"), site.spawn("worker")
        team.assert_all_scored()
        until(lambda: not redis.llen("scoring"))
    assert {team.job_of(id)[2] for id in ids} == {1}


@only_with_services
def test_postgres_restarted(site, team, postgres):
    site.spawn("worker")
    team.upload()
    team.assert_all_scored()
    for _ in range(10):
        team.upload()
    files = stored_files(site)
    postgres().stop()
    try:
        assert team.try_upload().status_code == 503
        assert site.http.get("/healthz").status_code == 503
        assert "not your fault" in site.http.get("/tasks/toy/").text
        until(lambda: "job table is out of reach" in site.log.read_text())
    finally:
        postgres().start()
    assert stored_files(site) == files
    team.upload()
    team.assert_all_scored()

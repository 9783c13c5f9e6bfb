"""A Celery worker for one queue, with the threads that tie it to the job table."""

import logging
import os
import socket
import threading
import time
import warnings
from collections.abc import Callable

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_ready
from django.db import close_old_connections, connection
from django.utils import timezone

from emphasis_site.jobs import broker, lifecycle
from emphasis_site.jobs.dispatch import dispatch
from emphasis_site.jobs.models import Queue, Worker
from emphasis_site.jobs.runner import Runner
from emphasis_site.jobs.timing import LEASE, RENEWAL

logger = logging.getLogger(__name__)

_POLL_SECONDS = {Queue.SCORING: 0.1, Queue.BASELINES: 0.5}
_BUSY_SECONDS = 1  # a worker this far into a job leaves the next ones to idle workers


def run_worker(queue: Queue) -> None:
    """Work until the process is stopped. One process runs one job at a time."""
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    runner = Runner()

    @broker.app.task(name=broker.RUN_JOB)
    def run_job(job_id: int) -> None:
        close_old_connections()
        runner.run(job_id)

    def feed() -> None:
        attempt = runner.current
        if attempt is None or attempt.seconds < _BUSY_SECONDS:
            dispatch(queue)

    def start_threads(**_: object) -> None:
        _repeat(lambda: _keep_house(name, queue, runner), RENEWAL.total_seconds())
        _repeat(feed, _POLL_SECONDS[queue])

    warnings.simplefilter("ignore", SecurityWarning)  # on root; messages hold no pickles, only ids
    setup_logging.connect(lambda **_: None, weak=False)  # any receiver keeps Django's logging
    worker_ready.connect(start_threads, weak=False)
    try:
        broker.app.worker_main(
            [
                *("--quiet", "worker", "--pool=solo", f"--queues={queue}", f"--hostname={name}"),
                *("--without-gossip", "--without-mingle", "--without-heartbeat"),
            ]
        )
    finally:
        Worker.objects.filter(name=name).delete()


def _keep_house(name: str, queue: Queue, runner: Runner) -> None:
    if attempt := runner.current:
        if attempt.is_overdue:
            # A stuck thread cannot be stopped, but a process can, and its supervisor restarts it.
            logger.error("%s ran past its time limit, so this worker ends", attempt.job)
            os._exit(1)
        lifecycle.renew(attempt.job)
    now = timezone.now()
    Worker.objects.update_or_create(name=name, defaults={"queue": queue, "seen_at": now})
    Worker.objects.filter(seen_at__lt=now - LEASE).delete()
    lifecycle.sweep()


def _repeat(step: Callable[[], None], seconds: float) -> None:
    def loop() -> None:
        while True:
            try:
                step()
            except Exception as error:  # the database may be down, and will be back
                logger.warning("The job table is out of reach: %s", error)
                connection.close()
                time.sleep(RENEWAL.total_seconds())
            time.sleep(seconds)

    threading.Thread(target=loop, daemon=True).start()

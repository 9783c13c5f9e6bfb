"""How the queues are doing."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Q
from django.utils import timezone

from emphasis_site.jobs.models import PENDING, Job, Worker
from emphasis_site.jobs.timing import LEASE


@dataclass(frozen=True)
class QueueStatus:
    name: str
    workers: int
    waiting: int
    running: int
    waiting_since: datetime | None


def live_workers(queue: str) -> int:
    return Worker.objects.filter(queue=queue, seen_at__gte=timezone.now() - LEASE).count()


def queue_status(queue: str) -> QueueStatus:
    queued = Q(state=Job.State.QUEUED)
    counts = Job.objects.filter(queue=queue, state__in=PENDING).aggregate(
        waiting=Count("pk", filter=queued),
        running=Count("pk", filter=~queued),
        waiting_since=Min("created_at", filter=queued),
    )
    return QueueStatus(queue, live_workers(queue), **counts)

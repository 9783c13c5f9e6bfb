"""Turn rows of the job table into messages.

Without Redis this is the only way that a job reaches a worker. With Redis it sends bulk work a
few jobs at a time, so that an upload never waits behind it, and resends what the broker lost.
"""

from django.utils import timezone

from emphasis_site.jobs import broker
from emphasis_site.jobs.models import Job
from emphasis_site.jobs.timing import RESEND

WINDOW = 8  # only the jobs at the head of a queue are ever in the broker


def dispatch(queue: str) -> None:
    now = timezone.now()
    head = Job.objects.filter(state=Job.State.QUEUED, queue=queue, due_at__lte=now)
    head = head.order_by("priority", "pk")[:WINDOW]
    unsent = [
        (pk, sent_at)
        for pk, sent_at in head.values_list("pk", "sent_at")
        if sent_at is None or sent_at < now - RESEND
    ]
    if unsent:
        Job.objects.filter(pk__in=[pk for pk, _ in unsent]).update(sent_at=now)
        for pk, _ in unsent:
            broker.publish(pk, queue)

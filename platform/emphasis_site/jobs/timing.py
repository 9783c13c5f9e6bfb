"""Every timeout of the job system, derived from the length of a lease."""

from datetime import timedelta

from django.conf import settings

# A running job whose worker is silent for this long is requeued.
LEASE = timedelta(seconds=settings.LEASE_SECONDS)
RENEWAL = LEASE / 5  # how often a worker renews its lease, reports in and sweeps
RESEND = LEASE / 2  # a message that nobody claimed in this time is taken for lost
RETRY_DELAY = LEASE / 2  # the pause after an attempt that raised an error
ATTEMPTS = 3

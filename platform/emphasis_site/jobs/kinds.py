"""The kinds of job. The app that owns the work registers its function when Django starts."""

from collections.abc import Callable
from dataclasses import dataclass

from emphasis_site.jobs.models import Job, Queue


@dataclass(frozen=True)
class Kind:
    """`perform` ends with a `finishing(job)` block. Past `seconds`, its worker is ended."""

    name: str
    queue: Queue
    seconds: float
    perform: Callable[[Job], None]


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> Kind:
    KINDS[kind.name] = kind
    return kind

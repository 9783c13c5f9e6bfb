"""What holds for every request."""

from collections.abc import Callable
from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

Handler = Callable[[HttpRequest], HttpResponse]
ARRIVAL = "emphasis.arrival"


def stamp_arrival(handle: Handler) -> Handler:
    """Note the time before any other work, unless the web server has noted an earlier one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META.setdefault(ARRIVAL, timezone.now())
        return handle(request)

    return middleware


def arrival(request: HttpRequest) -> datetime:
    moment: datetime = request.META[ARRIVAL]
    return moment


def revalidate(handle: Handler) -> Handler:
    """Scores can be hidden again at any time, so no cache may answer without asking the site."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = handle(request)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware

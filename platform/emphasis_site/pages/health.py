"""Whether the site can serve."""

from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from emphasis_site.tasks.models import Task


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Task.objects.exists()
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True})

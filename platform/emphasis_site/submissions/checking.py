"""Check an upload's format. This never costs a try, and never looks at the gold."""

import math
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from emphasis_scorer import MAX_BYTES, FormatError, Problem, Rules, Split, read_predictions
from emphasis_site.refusals import TooLarge, TooMany
from emphasis_site.submissions.models import RefusedFile
from emphasis_site.tasks.data import tokens_of
from emphasis_site.tasks.models import Phase
from emphasis_site.teams.models import Team

BAD_FILES = 30
BAD_FILES_PERIOD = timedelta(minutes=1)
TOO_LARGE = f"The file is larger than the limit of {MAX_BYTES // 1_000_000} MB."

# One thread reads all files. A small zip can take 200 MB to read, and the allocator would keep
# that much for each thread, although Python's threads cannot share the work.
_reader = ThreadPoolExecutor(1)


def content_of(upload: UploadedFile) -> bytes:
    if (upload.size or 0) > MAX_BYTES:
        raise TooLarge(TOO_LARGE)
    content: bytes = upload.read()
    return content


def check_format(team: Team, phase: Phase, content: bytes) -> list[str]:
    """Give the file's warnings, or raise FormatError with its faults."""
    since = timezone.now() - BAD_FILES_PERIOD
    recent = RefusedFile.objects.filter(team=team, at__gt=since).order_by("-at")
    if oldest := recent[BAD_FILES - 1 :].first():
        wait = math.ceil((oldest.at - since).total_seconds())
        raise TooMany(
            f"Your team sent {BAD_FILES} bad files within a minute. They cost no tries. "
            f"Wait {wait} seconds, or use `emphasis check` on your own machine.",
            retry_after=wait,
        )
    tokens = tokens_of(phase.split.version)
    warnings, problems = _reader.submit(_findings, content, tokens, phase.task.rules).result()
    if problems:
        RefusedFile.objects.filter(at__lte=since).delete()
        RefusedFile.objects.create(team=team)
        raise FormatError(problems)
    return warnings


def _findings(content: bytes, tokens: Split, rules: Rules) -> tuple[list[str], list[Problem]]:
    try:
        return list(read_predictions(content, tokens, rules).warnings), []
    except FormatError as error:
        return [], list(error.problems)  # not the error, whose traceback holds the file's lines

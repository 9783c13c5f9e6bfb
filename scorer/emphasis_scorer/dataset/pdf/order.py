"""The order in which a person reads a page: downwards, and columns one after the other."""

from collections.abc import Callable
from itertools import pairwise

from emphasis_scorer.dataset.pdf.geometry import Box
from emphasis_scorer.dataset.pdf.paragraphs import Paragraph

Region = list[Paragraph]

_MAX_PARAGRAPHS = 400  # more are a chart's labels, which have no order worth the time


def reading_order(page: Region) -> Region:
    if not page or len(page) > _MAX_PARAGRAPHS:
        return page
    title, *rest = _bands(page)
    if len(title) > 1:
        return _order(page)
    # A short title would pass for the top of whichever column it stands over.
    return title + _order([each for band in rest for each in band])


def _order(region: Region) -> Region:
    if len(region) < 2:
        return region
    if len(columns := _columns(region)) > 1:
        # The order of drawing tells a table, read by rows, from columns of text.
        drawn = sorted(region, key=lambda each: each.drawn)
        if all(_may_follow(a.box, b.box) for a, b in pairwise(drawn)):
            return drawn
        return [each for column in columns for each in _order(column)]
    sections: list[Region] = []
    for band in _bands(region):
        if sections and len(_columns(sections[-1] + band)) > 1:
            sections[-1] += band
        else:
            sections.append(band)
    if len(sections) == 1:
        return sorted(region, key=lambda each: each.drawn)
    return [each for section in sections for each in _order(section)]


def _may_follow(first: Box, second: Box) -> bool:
    return second.left >= first.right or second.middle > first.bottom


def _bands(region: Region) -> list[Region]:
    # Type is about three quarters of an em high, so tightly set rows do not touch.
    return _cut(region, lambda each: (each.box.top + each.rows[0].size / 4, each.box.bottom))


def _columns(region: Region) -> list[Region]:
    return _cut(region, lambda each: (each.box.left, each.box.right))


def _cut(region: Region, extent: Callable[[Paragraph], tuple[float, float]]) -> list[Region]:
    """Divide the region wherever a gap runs right across it."""
    parts: list[Region] = []
    reached = float("-inf")
    for paragraph in sorted(region, key=extent):
        start, end = extent(paragraph)
        if start > reached:
            parts.append([])
        parts[-1].append(paragraph)
        reached = max(reached, end)
    return parts

"""Template filters and tags, built into every template."""

from datetime import UTC, datetime
from typing import Any

import nh3
from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from emphasis_site.forms import ANYWHERE_ON_EARTH

register = template.Library()
_MARKDOWN = MarkdownIt("js-default")
_CLOCK = "%d %b %Y, %H:%M:%S"


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(_MARKDOWN.render(text)))


@register.filter
def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.4f}"


@register.filter
def span(interval: list[float] | None) -> str:
    return "–" if interval is None else f"{interval[0]:.3f} – {interval[1]:.3f}"


@register.filter
def matches(part: dict[str, Any]) -> list[float | None]:
    """In the order of the cutoffs, which a database need not keep in a JSON object."""
    return [part["match"][cutoff] for cutoff in sorted(part["match"], key=int)]


@register.filter
def with_slices(score: dict[str, Any]) -> list[dict[str, Any]]:
    return [score, *score["slices"]]


@register.filter
def moment(value: datetime) -> SafeString:
    utc = value.astimezone(UTC)
    return format_html('<time datetime="{}">{} UTC</time>', utc.isoformat(), utc.strftime(_CLOCK))


@register.filter
def deadline(value: datetime) -> SafeString:
    """In UTC and Anywhere on Earth. The page's script fills in the reader's own zone."""
    return format_html(
        '<span class="deadline">{}<span>{} AoE</span><span data-local-time="{}"></span></span>',
        moment(value),
        value.astimezone(ANYWHERE_ON_EARTH).strftime(_CLOCK),
        value.isoformat(),
    )


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.simple_tag(takes_context=True)
def nav_link(context: Any, url: str, label: str, *also: str) -> SafeString:
    """A link that is marked as current on its own page, and on the named routes."""
    request = context["request"]
    route = request.resolver_match.url_name if request.resolver_match else ""
    current = mark_safe(' aria-current="page"') if request.path == url or route in also else ""
    return format_html('<a href="{}"{}>{}</a>', url, current, label)


@register.simple_tag(takes_context=True)
def organizes(context: Any) -> bool:
    return bool(context["task"].is_organized_by(context["request"].user))


@register.simple_tag
def mail_is_set_up() -> bool:
    return bool(settings.MAIL_IS_SET_UP)

import re

from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def current(path: str, pattern: str) -> SafeString:
    """Marks a link as the section that the reader is in, if `path` starts with the pattern."""
    return mark_safe(' aria-current="true"' if re.match(pattern, path) else "")

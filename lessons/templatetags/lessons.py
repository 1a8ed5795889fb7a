import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def backticks(message: str) -> SafeString:
    """Problems are worded for a terminal, where backticks stand for code."""
    return mark_safe(re.sub(r"(?<!`)`([^`]+)`(?!`)", r"<code>\1</code>", escape(message)))

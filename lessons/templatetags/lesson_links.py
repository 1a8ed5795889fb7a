from django import template

from lessons.course import library
from lessons.course.model import Lesson

register = template.Library()


@register.simple_tag
def lesson_named(slug: str) -> Lesson | None:
    """For pages that would link a bundled lesson, which an instructor's course may not have."""
    return library.current().by_slug.get(slug)

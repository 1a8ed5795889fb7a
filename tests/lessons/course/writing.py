"""Small courses for tests to load."""

from pathlib import Path

from lessons.course.loader import load

CASES = Path(__file__).parents[2] / "cases"


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def course_of(root, files):
    return load(write(root, files))


def lesson_of(root, text, **others):
    return course_of(root, {"lesson.md": text, **others}).by_slug["lesson"]


def page(lesson):
    """All that a learner is shown before answering."""
    shown = [part for part in lesson.parts + lesson.after_quiz if isinstance(part, str)]
    for question in lesson.questions:
        shown += [question.prompt_html, question.body_html, *(o.html for o in question.options)]
    return "\n".join(shown)

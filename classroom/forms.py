import re
import secrets
import unicodedata
from typing import Any

from django import forms
from django.http import HttpRequest

from classroom.models import JOINING, Class, folded
from learners import codes, limits
from learners.forms import code_input
from learners.identity import digest
from lessons.course.model import Course

#: Unlike other invisible characters, these are part of how Persian and emoji are spelt.
_JOINERS = "\u200c\u200d"
#: Letters and symbols that are drawn as nothing: the Hangul fillers, and the blank of Braille.
_BLANKS = re.compile("[\u115f\u1160\u3164\uffa0\u2800]")


def _wanted(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs") or character in _JOINERS


class NameField(forms.CharField):
    """One line of visible text."""

    def to_python(self, value: Any) -> str:
        words = _BLANKS.sub(" ", str(value or "")).split()
        seen = ("".join(filter(_wanted, word)).strip(_JOINERS) for word in words)
        return unicodedata.normalize("NFC", " ".join(filter(folded, seen)))


def new_key() -> str:
    return secrets.token_hex(8)


def request_id(form: forms.Form) -> str:
    """The same for a double click, but not for a form that Back has brought up to fill in anew."""
    return digest(repr(form.cleaned_data))


class ClassForm(forms.Form):
    key = forms.RegexField(r"^[0-9a-f]{16}\Z", widget=forms.HiddenInput, initial=new_key)
    name = NameField(
        label="Name of the class",
        max_length=80,
        help_text="Learners see it when they join.",
        error_messages={"required": "Give the class a name."},
    )
    lesson_ids = forms.MultipleChoiceField(
        error_messages={
            "required": "Choose at least one lesson.",
            "invalid_choice": "A lesson that you chose has left the course; check the list again.",
        }
    )

    def __init__(self, request: HttpRequest, course: Course, group: Class | None = None) -> None:
        everything = [lesson.id for lesson in course.lessons]
        initial = vars(group) if group else {"lesson_ids": everything}
        super().__init__(request.POST or None, initial=initial)
        self.fields["lesson_ids"].choices = [(id, id) for id in everything]  # type: ignore[attr-defined]
        self.tracks = course.tracks


class InvitationForm(forms.Form):
    token = forms.RegexField(
        r"^[0-9a-f]{32}\Z", widget=forms.HiddenInput, initial=lambda: secrets.token_hex(16)
    )
    name = NameField(
        label="Who is it for?", max_length=60, error_messages={"required": "Give their name."}
    )


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Class code",
        max_length=200,
        widget=code_input("XXXX-XXXX"),
        error_messages={"required": "Type the code that your instructor gave you."},
    )

    def __init__(self, request: HttpRequest, code: str | None = None) -> None:
        super().__init__(None if code is None else {"code": code})
        self.request = request

    def clean_code(self) -> Class:
        typed = codes.read(self.cleaned_data["code"].rstrip("/").rpartition("/")[2])  # Or its link.
        # A link can't be guessed, so it works however many wrong codes a classmate has sent.
        guess = None if codes.is_sealed(typed, JOINING) else limits.code_guess(self.request)
        if guess and not guess.allowed:
            remedy = "The class’s link still works, so you can ask your instructor for that."
            raise forms.ValidationError(f"{limits.too_many('wrong codes')} {remedy}", "throttled")
        if not (group := Class.objects.running().filter(code=typed[: codes.LENGTH]).first()):
            raise forms.ValidationError(
                "No class has that code. Check it, or ask your instructor whether it has changed."
            )
        if guess:
            guess.was_right()
        return group


class JoinForm(forms.Form):
    name = NameField(
        label="Your name",
        max_length=60,
        help_text="Any name that your instructor will know you by.",
        widget=forms.TextInput({"autocomplete": "name", "autofocus": True}),
        error_messages={"required": "Type a name to join with."},
    )

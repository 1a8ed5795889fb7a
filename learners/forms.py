import unicodedata
from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth import forms as auth
from django.contrib.auth.models import User
from django.http import HttpRequest

from learners import accounts, limits
from learners.models import Learner

SIGN_UPS_AN_ADDRESS = 600
TAKEN = "That username is taken; choose another, or sign in if it is yours."


def checked_user(request: HttpRequest, username: str, password: str, wrong: str) -> User:
    """Every password is checked here, so that no form is a way round the limit."""
    username = unicodedata.normalize("NFKC", username)
    guess = limits.password_guess(request, username)
    if not guess.allowed:
        raise forms.ValidationError(limits.too_many("wrong passwords"), "throttled")
    # A phone puts a capital on the first letter.
    known = User.objects.filter(username=username).first()
    known = known or User.objects.filter(username__iexact=username).first()
    user = authenticate(username=known.username if known else username, password=password)
    if not isinstance(user, User):
        raise forms.ValidationError(wrong)
    guess.was_right()
    return user


def _password(label: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "current-password"})
    return forms.CharField(label=label, strip=False, widget=widget)


def merging(request: HttpRequest) -> bool:
    return "apart" not in request.POST


def _check_handover(request: HttpRequest) -> None:
    """A learner who borrows their instructor's browser must not leave with the class."""
    if "teaching" not in request.POST and accounts.hands_over(request, merging=merging(request)):
        raise forms.ValidationError(
            "This browser belongs to an instructor. If that is you, tick the box below; "
            "if not, use another browser or a private window."
        )


class SignInForm(forms.Form):
    username = auth.UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = _password("Password")

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        self.request = request

    def clean(self) -> None:
        _check_handover(self.request)
        if not self.errors:
            given, wrong = self.cleaned_data, "That username and password don’t match; check both."
            self.user = checked_user(self.request, given["username"], given["password"], wrong)


class SignUpForm(auth.UserCreationForm):  # type: ignore[type-arg]  # Generic only in the stubs.
    error_messages = {"password_mismatch": "The two passwords differ; type them again."}

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        self.request = request
        self.fields["username"].help_text = "Letters, digits and @ . + - _, with no spaces."
        _word_new_password(self.fields["password1"], self.fields["password2"], "Password")

    def clean_username(self) -> str:
        if limits.Tally("sign-ups", limits.address_of(self.request)).add() > SIGN_UPS_AN_ADDRESS:
            raise forms.ValidationError(limits.too_many("new accounts from this network"))
        if User.objects.filter(username__iexact=self.cleaned_data["username"]).exists():
            raise forms.ValidationError(TAKEN, "taken")
        return str(self.cleaned_data["username"])


def _word_new_password(first: forms.Field, second: forms.Field, label: str) -> None:
    first.label, second.label = label, f"{label} again"
    first.help_text = "At least 8 characters, and hard to guess. It can’t be reset by email."
    second.help_text = ""


class PasswordForm(auth.PasswordChangeForm):
    error_messages = SignUpForm.error_messages

    def __init__(self, request: HttpRequest, user: User) -> None:
        super().__init__(user, request.POST or None)
        self.request = request
        self.fields["old_password"].label = "Current password"
        new = self.fields["new_password1"], self.fields["new_password2"]
        _word_new_password(*new, "New password")

    def clean_old_password(self) -> str:
        return _confirmed(self.request, self.user.get_username(), self.cleaned_data["old_password"])


def _confirmed(request: HttpRequest, username: str, password: str) -> str:
    checked_user(request, username, password, "That is not your password; type it again.")
    return password


class DeletionForm(forms.Form):
    """An account needs its password, in case it was left signed in."""

    password = _password("Your password")

    def __init__(self, request: HttpRequest, username: str) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request, self.username = request, username
        if not username:
            del self.fields["password"]

    def clean_password(self) -> str:
        return _confirmed(self.request, self.username, self.cleaned_data["password"])


def code_input(placeholder: str, **more: Any) -> forms.TextInput:
    quiet = {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}
    return forms.TextInput({"class": "code-input", "placeholder": placeholder} | quiet | more)


class ReturnForm(forms.Form):
    code = forms.CharField(
        label="Return code",
        max_length=100,
        widget=code_input("XXXX-XXXX-XXXX-XXXX", autofocus=True),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        self.request = request

    def clean_code(self) -> Learner:
        """Too long to guess, so it has no limit that a classmate could use up."""
        if not (learner := Learner.objects.returning_with(self.cleaned_data["code"])):
            raise forms.ValidationError(
                "Nobody has that return code; check its 16 characters. If you have made an account "
                "since you got it, sign in instead."
            )
        return learner

    def clean(self) -> None:
        _check_handover(self.request)


def status_of(form: forms.BaseForm) -> int:
    throttled = any(form.has_error(field, "throttled") for field in form.errors)
    return 429 if throttled else 400 if form.errors else 200

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.forms import BaseForm, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import (
    require_GET,
    require_http_methods,
    require_POST,
    require_safe,
)

from learners import accounts, belongings, forms, limits
from learners.identity import visitor_of
from learners.models import KEPT_FOR, Learner, OwnerLink

EXPORTS_A_LEARNER = 10

_NEWS = {
    "in": "You are signed in.",
    "out": "You are signed out, and nothing of yours is left in this browser.",
    "back": "Welcome back. Your work is here.",
    "password": "Your password is changed, and every other browser is signed out.",
    "code": "You have a new return code, and every other browser is signed out.",
    "deleted": "Everything that Wirelab kept about you is deleted.",
}

form_view = require_http_methods(["GET", "HEAD", "POST"])


def _done(news: str) -> HttpResponse:
    return redirect(f"{reverse('account:home')}?done={news}")


def _page(request: HttpRequest, name: str, form: BaseForm | None = None) -> HttpResponse:
    visitor = visitor_of(request)
    context = {
        "form": form,
        "visitor": visitor,
        "learner": Learner.objects.filter(id=visitor.id).first(),
        "owner": Learner.objects.is_owner(visitor),
        "kept": belongings.counted(visitor.id),
        "aliases": belongings.aliases(visitor.id),
        "teaching": belongings.entrusted(visitor.id),
        "days": KEPT_FOR.days,
        "news": _NEWS.get(request.GET.get("done", "")),
    }
    status = forms.status_of(form) if form is not None else 200
    return render(request, f"learners/{name}.html", context, status=status)


@require_GET
def become_owner(request: HttpRequest, token: str) -> HttpResponse:
    visitor = visitor_of(request)
    if OwnerLink.objects.redeem(token, visitor) or Learner.objects.is_owner(visitor):
        return redirect("/")
    return render(request, "learners/link_spent.html", status=403)


@require_safe
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    return _page(request, "account")


def _onward(request: HttpRequest, news: str) -> HttpResponse:
    """Back to the page on this site that sent them to sign in, if one did."""
    asked = request.GET.get("next", "")
    ours = asked.startswith("/") and url_has_allowed_host_and_scheme(asked, allowed_hosts=None)
    return HttpResponseRedirect(asked) if ours else _done(news)


def _enter(request: HttpRequest, user: User) -> HttpResponse:
    learner = Learner.objects.get_or_create(user=user)[0]
    accounts.sign_in(request, learner, merging=forms.merging(request))
    return _onward(request, "in")


@form_view
def sign_in(request: HttpRequest) -> HttpResponse:
    if visitor_of(request).username:
        return redirect("account:home")
    form = forms.SignInForm(request)
    return _enter(request, form.user) if form.is_valid() else _page(request, "sign_in", form)


def _created(request: HttpRequest, form: forms.SignUpForm) -> User | None:
    if form.is_valid():
        user: User = form.save(commit=False)  # Hashing is slow, so it holds no lock.
        with suppress(IntegrityError), transaction.atomic():
            user.save()
            return user
        form.add_error("username", ValidationError(forms.TAKEN, "taken"))
    if form.has_error("username", "taken") or form.has_error("username", "unique"):
        # The second of a double click finds the name taken by the first.
        with suppress(ValidationError):
            username, password = form.data["username"].strip(), form.data.get("password1", "")
            return forms.checked_user(request, username, password, forms.TAKEN)
    return None


@form_view
def sign_up(request: HttpRequest) -> HttpResponse:
    if visitor_of(request).username:
        return redirect("account:home")
    form = forms.SignUpForm(request)
    user = _created(request, form)
    return _enter(request, user) if user else _page(request, "sign_up", form)


@form_view
@never_cache
def come_back(request: HttpRequest) -> HttpResponse:
    form = forms.ReturnForm(request)
    if not form.is_valid():
        return _page(request, "return", form)
    # Only on request: the account may be someone else's, left signed in on a shared computer.
    if visitor_of(request).username and "adopt" in request.POST:
        accounts.adopt(request, form.cleaned_data["code"])
    else:
        accounts.sign_in(request, form.cleaned_data["code"], merging=forms.merging(request))
    return _onward(request, "back")


def _has_return_code(request: HttpRequest) -> bool:
    return Learner.objects.filter(id=visitor_of(request).id, return_seed__isnull=False).exists()


@require_POST
def replace_return_code(request: HttpRequest) -> HttpResponse:
    if not _has_return_code(request):
        return redirect("account:home")
    accounts.replace_return_code(request)
    return _done("code")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    if not (visitor_of(request).sign_in or _has_return_code(request)):
        return redirect("account:home")  # There would be no way back to their work.
    accounts.sign_out(request)
    return _done("out")


@form_view
def password(request: HttpRequest) -> HttpResponse:
    if not (user := User.objects.filter(learner__id=visitor_of(request).id).first()):
        return redirect("account:sign-in")
    form = forms.PasswordForm(request, user)
    if not form.is_valid():
        return _page(request, "password", form)
    form.save(commit=False)
    accounts.change_password(request, user)
    return _done("password")


@require_safe
@never_cache
def export(request: HttpRequest) -> HttpResponse:
    visitor = visitor_of(request)
    if limits.Tally("exports", visitor.id).add() > EXPORTS_A_LEARNER:
        return HttpResponse(limits.too_many("downloads"), "text/plain", 429)
    about = Learner.objects.filter(id=visitor.id).values("created", "seen").first()
    head = {"exported": timezone.now(), "username": visitor.username or None, "learner": about}
    return JsonResponse(
        head | belongings.exported(visitor.id),
        json_dumps_params={"indent": 1},
        headers={"Content-Disposition": 'attachment; filename="wirelab-data.json"'},
    )


@form_view
def delete(request: HttpRequest) -> HttpResponse:
    form = forms.DeletionForm(request, visitor_of(request).username)
    if not form.is_valid():
        return _page(request, "delete", form)
    accounts.erase(request)
    return _done("deleted")

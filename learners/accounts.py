"""Changing who a browser is. Each change gives it a new cookie, which voids any copy."""

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal
from django.http import HttpRequest
from django.middleware.csrf import rotate_token

from learners import belongings, codes
from learners.identity import SignIn, Visitor, become, visitor_of
from learners.models import Device, Learner
from learners.sockets import hang_up

#: A `visitor`'s rows are about to move or go. Save and drop whatever is held in memory for them.
departing = Signal()


def _disconnect(learner_id: str) -> None:
    hang_up(learner_id)
    departing.send(Learner, visitor=Visitor("", SignIn(learner_id, "", owner=False)))


def _switch(request: HttpRequest, visitor: Visitor) -> None:
    become(request, visitor)
    rotate_token(request)


def _admit(request: HttpRequest, learner: Learner, *, owner: bool) -> None:
    Device.objects.filter(id=visitor_of(request).browser).delete()
    _switch(request, Device.objects.admit(learner, owner=owner))


def _has_owner_link(visitor: Visitor) -> bool:
    """Unlike being a superuser, this stays with the browser whoever it signs in as."""
    rows = Device.objects if visitor.sign_in else Learner.objects
    return rows.filter(id=visitor.browser, owner=True).exists()


def _locked(learner_id: str) -> Learner | None:
    return Learner.objects.select_for_update().filter(id=learner_id).first()


def _set_aside(learner: Learner) -> Learner:
    """Out of reach of the cookie that made it. Its return code still finds it."""
    Learner.objects.filter(id=learner.id).update(return_seed=None)
    heir = Learner.objects.create(return_seed=learner.return_seed)
    learner.devices.update(learner=heir)
    belongings.merge(learner, heir)
    return heir


def _leave(visitor: Visitor) -> None:
    if visitor.sign_in:
        Device.objects.filter(id=visitor.browser).delete()
    elif learner := _locked(visitor.id):
        _set_aside(learner)


def _absorbed(source: Learner, *, merging: bool) -> bool:
    return not source.user_id and (merging or not source.return_seed)


def hands_over(request: HttpRequest, *, merging: bool) -> bool:
    """Whether signing in would pass on this browser's right to see other people's work."""
    source = Learner.objects.filter(id=visitor_of(request).id).first()
    return bool(source and _absorbed(source, merging=merging) and belongings.entrusted(source.id))


def sign_in(request: HttpRequest, learner: Learner, *, merging: bool) -> None:
    """What this browser has done without an account becomes the learner's.

    Without `merging` it is kept apart instead, provided that a return code could still reach it.
    """
    visitor = visitor_of(request)
    if visitor.id == learner.id:
        return
    _disconnect(visitor.id)
    with transaction.atomic():
        owner = _has_owner_link(visitor)
        source = _locked(visitor.id)
        if source and _absorbed(source, merging=merging):
            belongings.merge(source, learner)
        else:
            _leave(visitor)
        _admit(request, learner, owner=owner)


def adopt(request: HttpRequest, learner: Learner) -> None:
    """Add a returning learner's work to the account that is signed in."""
    _disconnect(learner.id)
    with transaction.atomic():
        if source := _locked(learner.id):
            belongings.merge(source, Learner.objects.enrol(visitor_of(request)))


def sign_out(request: HttpRequest) -> None:
    visitor = visitor_of(request)
    if visitor.sign_in:
        hang_up(visitor.browser)
        departing.send(Learner, visitor=visitor)
    else:
        _disconnect(visitor.id)
    with transaction.atomic():
        _leave(visitor)
    _switch(request, Visitor.new())


def change_password(request: HttpRequest, user: User) -> None:
    """Saves the password that has been set on `user`, and signs out every other browser."""
    visitor = visitor_of(request)
    with transaction.atomic():
        user.save()
        _admit(request, Learner.objects.get(user=user), owner=_has_owner_link(visitor))
    _disconnect(visitor.id)


def replace_return_code(request: HttpRequest) -> None:
    """Signs out every other browser."""
    visitor = visitor_of(request)
    _disconnect(visitor.id)
    with transaction.atomic():
        if learner := _locked(visitor.id):
            owner = _has_owner_link(visitor)
            learner.return_seed = codes.new()
            _admit(request, _set_aside(learner), owner=owner)


def erase(request: HttpRequest) -> None:
    visitor = visitor_of(request)
    _disconnect(visitor.id)
    with transaction.atomic():
        User.objects.filter(learner__id=visitor.id).delete()
        Learner.objects.filter(id=visitor.id).delete()
    _switch(request, Visitor.new())

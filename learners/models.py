import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone

from learners import codes
from learners.identity import SIGNED_IN, SignIn, Visitor, digest

#: How long work without an account, or a signed-in browser, lasts after its last visit.
KEPT_FOR = timedelta(days=180)
_RETURNING = "learners.codes"


def new_id() -> str:
    """One that no cookie digests to, so that only signing in can reach its learner."""
    return secrets.token_hex(16)


class LearnerQuerySet(models.QuerySet["Learner"]):
    def enrol(self, visitor: Visitor) -> "Learner":
        """The visitor's row, made when they first store something."""
        return self.get_or_create(id=visitor.id)[0]

    def is_owner(self, visitor: Visitor) -> bool:
        return visitor.owns_site(self.filter(id=visitor.id, owner=True).exists())

    def returning_with(self, typed: str) -> "Learner | None":
        code = codes.read(typed)
        found = self.filter(return_seed=code[: codes.LENGTH], user=None).first()
        return found if codes.is_sealed(code, _RETURNING) else None

    def abandoned(self) -> "LearnerQuerySet":
        """Never an owner, who may be one person with a laptop and a long break."""
        unused = self.filter(user=None, owner=False, seen__lt=timezone.now() - KEPT_FOR)
        return unused.exclude(devices__owner=True)


class Learner(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id)
    user = models.OneToOneField(User, models.CASCADE, null=True, related_name="learner")
    created = models.DateTimeField(auto_now_add=True)
    seen = models.DateTimeField(default=timezone.now)
    #: Its own browser may point the host at any address, and sees what is wrong with a lesson.
    owner = models.BooleanField(default=False)
    #: Half of the return code. The other half is not in the database.
    return_seed = models.CharField(max_length=codes.LENGTH, null=True, blank=True, unique=True)

    objects = LearnerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.id

    @property
    def return_code(self) -> str:
        """What lets someone without an account carry on in another browser."""
        return codes.shown(codes.sealed(self.return_seed, _RETURNING)) if self.return_seed else ""

    def ensure_return_code(self) -> None:
        lacking = Learner.objects.filter(id=self.id, user=None, return_seed=None)
        lacking.update(return_seed=codes.new())

    @property
    def seal(self) -> str:
        """Changes with the password or the return code, which signs out whoever used the old."""
        if self.user:
            return self.user.get_session_auth_hash() if self.user.is_active else ""
        return digest(self.return_code)


class DeviceQuerySet(models.QuerySet["Device"]):
    def admit(self, learner: Learner, *, owner: bool) -> Visitor:
        visitor = Visitor.new(SIGNED_IN)
        self.create(id=visitor.browser, learner=learner, seal=learner.seal, owner=owner)
        return self.recognise(visitor)

    def recognise(self, visitor: Visitor) -> Visitor:
        """A cookie that has been signed out is left as a stranger's, with nothing to its name."""
        device = self.select_related("learner__user").filter(id=visitor.browser).first()
        if not device or device.seal != device.learner.seal:
            return Visitor(visitor.cookie)
        user = device.learner.user
        owner = device.owner or bool(user and user.is_superuser)
        name = user.username if user else ""
        return Visitor(visitor.cookie, SignIn(device.learner_id, name, owner))

    def abandoned(self) -> "DeviceQuerySet":
        return self.filter(owner=False, seen__lt=timezone.now() - KEPT_FOR)


class Device(models.Model):
    """A browser that is signed in."""

    id = models.CharField(primary_key=True, max_length=32)
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="devices")
    #: `Learner.seal`, as it was on signing in.
    seal = models.CharField(max_length=64)
    #: The owner link is for one browser, so it does not pass to the account's others.
    owner = models.BooleanField(default=False)
    seen = models.DateTimeField(default=timezone.now)

    objects = DeviceQuerySet.as_manager()

    def __str__(self) -> str:
        return self.id


class OwnerLinkQuerySet(models.QuerySet["OwnerLink"]):
    @transaction.atomic
    def issue(self) -> str:
        """A new token, which withdraws every earlier one."""
        token = secrets.token_urlsafe(24)
        self.all().delete()
        self.create(digest=digest(token))
        return token

    @transaction.atomic
    def redeem(self, token: str, visitor: Visitor) -> bool:
        spent, _ = self.filter(digest=digest(token)).delete()
        if spent and visitor.sign_in:
            Device.objects.filter(id=visitor.browser).update(owner=True)
        elif spent:
            Learner.objects.update_or_create(id=visitor.id, defaults={"owner": True})
        return bool(spent)


class OwnerLink(models.Model):
    digest = models.CharField(primary_key=True, max_length=32)

    objects = OwnerLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return "owner link"

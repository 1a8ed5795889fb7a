import hashlib
import secrets

from django.db import models, transaction

from learners.identity import Visitor


class LearnerQuerySet(models.QuerySet["Learner"]):
    def enrol(self, visitor: Visitor) -> "Learner":
        """The visitor's row, made when they first store something."""
        return self.get_or_create(id=visitor.id)[0]

    def is_owner(self, visitor: Visitor) -> bool:
        return self.filter(id=visitor.id, owner=True).exists()


class Learner(models.Model):
    id = models.CharField(primary_key=True, max_length=32)
    created = models.DateTimeField(auto_now_add=True)
    #: May point the host at any address, and sees what is wrong with a lesson.
    owner = models.BooleanField(default=False)

    objects = LearnerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.id


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class OwnerLinkQuerySet(models.QuerySet["OwnerLink"]):
    @transaction.atomic
    def issue(self) -> str:
        """A new token, which withdraws every earlier one."""
        token = secrets.token_urlsafe(24)
        self.all().delete()
        self.create(digest=_digest(token))
        return token

    @transaction.atomic
    def redeem(self, token: str, visitor: Visitor) -> bool:
        spent, _ = self.filter(digest=_digest(token)).delete()
        if spent:
            Learner.objects.update_or_create(id=visitor.id, defaults={"owner": True})
        return bool(spent)


class OwnerLink(models.Model):
    digest = models.CharField(primary_key=True, max_length=64)

    objects = OwnerLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return "owner link"

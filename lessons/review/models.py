from django.db import models

from learners.models import Learner


class Review(models.Model):
    """The one answer that a question takes each time it falls due."""

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="reviews")
    #: Names the question and the answer before this one, so that a repeated request adds nothing.
    occasion = models.CharField(max_length=16)
    lesson_id = models.TextField()
    question_id = models.TextField()
    #: As in `Attempt`.
    version = models.CharField(max_length=16)
    chosen = models.JSONField()
    correct = models.BooleanField()
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "occasion"], name="one_review_an_occasion")
        ]

    def __str__(self) -> str:
        return f"{self.lesson_id}: {self.question_id}"

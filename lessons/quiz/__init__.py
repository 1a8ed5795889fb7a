"""Quizzes, graded on the server. Review and the exam ask their questions with the same parts.

`paper` is one question as one learner sees it, `grading` says whether an answer is right, `sitting`
is a learner's way through a lesson's questions, and `card` is what the page shows of one. `lookup`
finds the question that a stored answer names. Only `sitting` uses the database.
"""

"""Quizzes, graded on the server.

`paper` is one question as one learner sees it, `grading` says whether an answer is right, `sitting`
is a learner's way through a lesson's questions, and `card` is what the page shows of one. Only
`sitting` uses the database.
"""

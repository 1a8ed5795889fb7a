"""The practice exam.

`draw` chooses the questions, `models` keeps a sitting and its clock, `results` is what is shown
afterwards, and `views` has the pages. Nothing is graded until a sitting ends, so until then there
is no verdict anywhere to give away.
"""

"""The course: reading it (`course`), checking it (`check`), and its pages, quizzes and progress.

May import `sandbox`, `learners` and `reference_server`.
"""

"""The course: reading it (`course`), checking it (`check`), searching it (`search`), and its
pages, quizzes and progress.

May import `sandbox`, `learners` and `reference_server`.
"""

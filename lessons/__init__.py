"""The course: reading it (`course`), checking it (`check`), searching it (`search`), and its
pages, quizzes and progress, with spaced `review`, the practice `exam` and `readiness`.

May import `sandbox`, `learners` and `reference_server`.
"""

"""Full-text search over what a course shows to everyone. No models and no views.

`sections` cuts pages at their headings, `index` keeps them in SQLite, and `query` reads what was
typed and marks it in an excerpt. May import `lessons.course`.
"""

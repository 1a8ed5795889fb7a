"""Markdown as GitHub reads it. Knows nothing of lessons, and imports nothing of ours.

Python-Markdown finds blocks by other rules than GitHub's and forgets their lines, so `structure`
finds them, `extension` has Python-Markdown write them out, and `safety` sanitises the result.
"""

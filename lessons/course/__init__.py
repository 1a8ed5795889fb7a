"""Reads a folder of Markdown into a `Course`. No models and no views.

`library` holds the course being served and `model` describes it. A file goes through `source`
(front matter and block structure), then, when its page is first wanted, through `body`.
May import `sandbox.wire`, `sandbox.host` and `reference_server`.
"""

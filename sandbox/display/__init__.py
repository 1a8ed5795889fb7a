"""A trace made ready for templates: its rows, one entry in full, and results as people read them.

The panel, lessons, uploaded logs and shared links all show traces through here.
"""

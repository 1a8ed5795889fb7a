"""Who is here: an anonymous learner, known by a cookie, who may be the site's owner.

Imports no other app.
"""

"""Who is here: a learner, known by a cookie, who may have an account and may be the site's owner.

Another app that points a model at `Learner` describes it in its own `personal` module, so that
signing in merges its rows and an export holds them. Imports no other app.
"""

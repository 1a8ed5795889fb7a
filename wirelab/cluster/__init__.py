"""What lets several processes be one site. A site on SQLite alone imports none of it.

Rows are in PostgreSQL and news goes through Redis. What can live only in memory stays in one
process, and the others relay to it: the bundled servers in the reference service, and a learner's
benches in their home.
"""

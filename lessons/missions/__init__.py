"""Missions: goals that are reached by sending real messages, and graded on the trace.

`reading` turns a `mission` block into the `model`. `moments` reads a trace, `patterns` matches what
it finds, and `grading` ticks the checklist. `stage` plays a mission's own steps on a host, and
`rehearsal` uses it for `checkcourse`. None of those needs a database.

The rest is the site's side: `bench`, `screen` and `consumer` extend the sandbox's panel, `models`
keeps each learner's record, and `views` has the pages.
"""

"""The panel where a learner plays the host: its socket, views, forms and stored traces.

May import `learners` and `reference_server`. `sandbox.host` sends the traffic, and `sandbox.wire`
describes it.
"""

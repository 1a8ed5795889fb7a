"""The live panel: a learner's host on the server, and the socket through which they drive it.

A `Bench` holds one host and its trace, and outlives any one connection. A `Screen` is what one
browser tab shows of it. The consumer turns that tab's actions into calls on both.
"""

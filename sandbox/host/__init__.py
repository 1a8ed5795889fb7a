"""Our own MCP host, which keeps every byte and can send broken messages on purpose.

`Host` is the way in. It has one `Client` for each server; a client settles the era and speaks
through a `Link`; an `Operation` follows pages, rounds and tasks. Everything lands in a `Trace`.
`oauth` gets a token when a server asks for one.

No Django. May import `sandbox.wire` and `reference_server`.
"""

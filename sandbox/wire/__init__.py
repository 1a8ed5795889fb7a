"""The trace, and all that can be worked out from one: diagrams, findings, exports.

No I/O and no Django. May import `mcp_types` but not `mcp`, which takes a second to load.
"""

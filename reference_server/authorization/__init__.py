"""OAuth for `vault`: the check in front of its endpoint, and its authorization server.

`app` joins them. `lab` holds what the host needs to know too, and is cheap to import: no SDK.
"""

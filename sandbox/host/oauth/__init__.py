"""Getting a token when a server asks for one, on the SDK's `OAuthSteps`.

`authoriser` is the way in. A `guide` is consulted before each step of the `journey`, and may
apply one of the `spoils`. Every request goes by the `courier`, which checks it with the `policy`
and records it. Only `journey` and `courier` import the SDK or httpx2, and they load on first use.
"""

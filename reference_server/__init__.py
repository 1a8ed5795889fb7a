"""The bundled MCP servers, on the official SDK. Imports no Django and nothing else of Wirelab's.

`catalog` lists them without loading the SDK. `servers` holds one example a file and `kit` what
they share. `app`, `loopback` and `stdio` serve them, and `closing` ends their streams.
"""

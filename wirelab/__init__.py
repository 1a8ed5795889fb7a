"""Settings, URLs, ASGI wiring and the `wirelab` command. No features; may import every app."""

"""One example server a file. All of their data is made up. May import `reference_server.kit`."""

"""The sandbox's pages: the panel's frame, stored and shared traces, the linter, the servers."""

"""Spaced review. Only answers are stored: `schedule` works out from them what is due, so two
devices' histories need nothing more than to be put together."""

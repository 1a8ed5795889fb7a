"""The course's pages. Each works as plain HTML; htmx only swaps in a part of the same page."""

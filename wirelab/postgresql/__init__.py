"""Django's PostgreSQL backend, taking the same text as SQLite does."""

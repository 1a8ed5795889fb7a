import pytest

from reference_server import catalog
from reference_server.kit import users


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/mcp", "demo"),
        ("/servers/legacy-sse/messages", "legacy-sse"),
        ("/servers/flights", None),
        ("/servers/nope/mcp", None),
        ("/.well-known/oauth-authorization-server", "own"),
        ("/lessons/", None),
    ],
)
def test_each_path_has_at_most_one_owner(monkeypatch, path, name):
    own = catalog.Bundled("own", "Has more paths.", other_paths=("/.well-known/",))
    monkeypatch.setattr(catalog, "BUNDLED", {"own": own, **catalog.BUNDLED})
    assert getattr(catalog.owner(path), "name", None) == name


def test_the_longest_idle_user_is_forgotten_first(monkeypatch):
    monkeypatch.setattr(users, "MAX_USERS", 2)
    notes = users.PerUser(list)

    def of(token):
        users.caller.set(users.User(token))
        return notes.get()

    for token in ("alice", "bob", "alice", "carol"):
        of(token).append("visit")
    assert of("alice") == ["visit", "visit"]
    assert of("bob") == []

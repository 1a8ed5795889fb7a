"""The made-up users, scopes and clients, and the two concessions that a laboratory needs."""

RESOURCE_PATH = "/servers/vault/mcp"
ISSUER_PATH = "/servers/vault/auth"

USERS = ("alice", "bob")
READ, WRITE = "notes:read", "notes:write"
SCOPES = {READ: "Read your notes", WRITE: "Add and replace notes"}

CLIENT_NAME = "Wirelab"
#: On loopback, as for any native application, so a client may add a port of its choosing.
REDIRECT_URI = "http://127.0.0.1/callback"
PREREGISTERED_ID = "wirelab"
#: A client id that is a URL. Nothing is published there: the server holds the document itself.
DOCUMENT_URL = "https://wirelab.example/client.json"

#: A second resource, which does not exist, so that there can be a token for the wrong audience.
OTHER_RESOURCE = "https://photos.example/mcp"
#: A token request with this field gets a token that has already expired, to save the wait.
EXPIRED_FIELD = "lab_expired"


def client_document(url: str, redirect_uris: list[str]) -> dict[str, object]:
    """Wirelab's Client ID Metadata Document, as published at `url`."""
    return {
        "client_id": url,
        "client_name": CLIENT_NAME,
        "redirect_uris": redirect_uris,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }

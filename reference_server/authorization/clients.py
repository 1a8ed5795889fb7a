"""Who may ask for tokens, and where the user may be sent back to."""

from urllib.parse import urlsplit

from mcp.shared.auth import InvalidScopeError, OAuthClientInformationFull
from pydantic import AnyUrl

from reference_server.authorization import lab


def is_loopback(uri: AnyUrl) -> bool:
    return uri.scheme in ("http", "https") and uri.host in ("127.0.0.1", "localhost", "[::1]")


def _without_port(uri: AnyUrl) -> tuple[object, ...]:
    parts = urlsplit(str(uri))
    return parts._replace(netloc=parts.netloc.removesuffix(f":{uri.port}"))


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """Any client may ask for any scope, or it could never step up. The user decides."""
        scopes = list(dict.fromkeys((requested_scope or "").split()))
        if not lab.SCOPES.keys() >= set(scopes):
            raise InvalidScopeError(f"The scopes are {' and '.join(lab.SCOPES)}.")
        return scopes

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """An exact match, but for the port of a loopback address (RFC 8252, section 7.3)."""
        registered = map(_without_port, self.redirect_uris or ())
        if redirect_uri and is_loopback(redirect_uri) and _without_port(redirect_uri) in registered:
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


#: Any other URL is an unknown client: fetching it would let a stranger aim this server's requests.
KNOWN = {
    client_id: Client.model_validate(lab.client_document(client_id, [lab.REDIRECT_URI]))
    for client_id in (lab.PREREGISTERED_ID, lab.DOCUMENT_URL)
}

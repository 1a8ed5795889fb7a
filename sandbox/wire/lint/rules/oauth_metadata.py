"""The two metadata documents of authorization, and registration."""

import re

from sandbox.wire import oauth
from sandbox.wire.lint.authorization import url_of
from sandbox.wire.lint.context import Seen
from sandbox.wire.lint.rule import Faults, Topic
from sandbox.wire.protocol import REVISION
from sandbox.wire.values import array, show, string

TOPIC = Topic("Authorization: discovery and registration", lesson="authorization-discovery")
rule = TOPIC.rule

_DISCOVERY = "basic/authorization/authorization-server-discovery"
_REGISTRATION = "basic/authorization/client-registration"
_SECURITY = "basic/authorization/security-considerations"


@rule(
    "must",
    f"{_DISCOVERY}#protected-resource-metadata-discovery-requirements",
    "Metadata is looked for in the set order",
    "Use the challenge's resource_metadata, or else the well-known address with the path before "
    "the one without. For an issuer, try OAuth's address before OpenID Connect's.",
    on="oauth",
    by="client",
)
def discovery_order(seen: Seen) -> Faults:
    memory = seen.peer.authorization
    skipped = [u for u in memory.preferred.get(url_of(seen.message), ()) if u not in memory.fetched]
    if skipped and not memory.predates("2025-11-25"):
        yield f"The client has not tried {show(skipped[0])}, which comes first."


@rule(
    "must",
    f"{_DISCOVERY}#authorization-server-location",
    "Protected Resource Metadata names an authorization server",
    "List at least one issuer in authorization_servers.",
    on="oauth",
    by="server",
)
def no_authorization_server(seen: Seen) -> Faults:
    fetched = seen.peer.authorization.success(seen.message, oauth.RESOURCE_METADATA)
    if fetched and "resource" in seen.body and not array(seen.body, "authorization_servers"):
        yield "The document names no authorization server."


@rule(
    "must",
    "basic/authorization#canonical-server-uri",
    "Protected Resource Metadata describes the server that was called",
    "Set resource to the address that clients use, with the scheme and host in front of any proxy.",
    on="oauth",
    by="server",
)
def resource_mismatch(seen: Seen) -> Faults:
    memory, resource = seen.peer.authorization, string(seen.body, "resource")
    request = memory.success(seen.message, oauth.RESOURCE_METADATA)
    called = request and memory.challenged.get(url_of(request))
    if request and not resource and "authorization_servers" in seen.body:
        yield "The document has no resource."
    elif resource and called and not oauth.covers(resource, called):
        yield f"The resource is {show(resource)}, but the request went to {show(called)}."


@rule(
    "must",
    f"{_DISCOVERY}#authorization-server-metadata-discovery",
    "The issuer is the one that was looked up",
    "Give issuer exactly the value that the MCP server lists in authorization_servers.",
    on="oauth",
    by="server",
)
def issuer_mismatch(seen: Seen) -> Faults:
    if (issuer := seen.peer.authorization.issuer_in(seen.message)) and issuer.is_impostor:
        yield f"The document for {show(issuer.spellings[0])} names the issuer {show(issuer.name)}."


@rule(
    "must",
    f"{_SECURITY}#authorization-code-protection",
    "An authorization server advertises PKCE",
    'Publish "code_challenge_methods_supported": ["S256"], or clients must refuse to go on.',
    on="oauth",
    by="server",
)
def pkce_not_advertised(seen: Seen) -> Faults:
    if (issuer := seen.peer.authorization.issuer_in(seen.message)) and issuer.lacks_pkce:
        yield "The metadata does not list S256."


@rule(
    "must",
    f"{_SECURITY}#communication-security",
    "An authorization server's endpoints are https",
    "Serve them over https. Plain http is let pass only on localhost.",
    on="oauth",
    by="server",
)
def insecure_endpoint(seen: Seen) -> Faults:
    if seen.peer.authorization.issuer_in(seen.message):
        urls = filter(None, (string(seen.body, name) for name in oauth.ENDPOINTS))
        if url := next((url for url in urls if not oauth.is_secure(url)), None):
            yield f"{show(url)} is not https."


@rule(
    "must",
    f"{_DISCOVERY}#authorization-server-metadata-discovery",
    "A client stops at metadata with the wrong issuer or no PKCE",
    "Check issuer and code_challenge_methods_supported before using any endpoint.",
    on="oauth",
    by="client",
)
def unusable_metadata_used(seen: Seen) -> Faults:
    memory = seen.peer.authorization
    issuer = memory.issuers.get(url_of(seen.message))
    asking = oauth.step_of(seen.message) is oauth.AUTHORIZATION
    if issuer and issuer.is_impostor:
        yield "The endpoint comes from a document with the wrong issuer."
    elif issuer and issuer.lacks_pkce and asking and not memory.predates("2025-11-25"):
        yield "The authorization server does not advertise PKCE with S256."


@rule(
    "must",
    f"{_REGISTRATION}#application-type-and-redirect-uri-constraints",
    "Dynamic registration gives an application_type",
    'Send "native" for a redirect to localhost, and "web" otherwise.',
    on="oauth",
    by="client",
)
def missing_application_type(seen: Seen) -> Faults:
    registering = "redirect_uris" in seen.body and seen.peer.authorization.revision == REVISION
    if registering and "application_type" not in seen.body:
        yield "The registration has no application_type."


@rule(
    "must",
    f"{_REGISTRATION}#implementation-requirements",
    "A client id that is a URL has https and a path",
    "Publish the metadata document at an address such as https://example.com/client.json.",
    on="oauth",
    by="client",
)
def client_id_url(seen: Seen) -> Faults:
    client_id = oauth.parameters(seen.message).get("client_id", "")
    asking = oauth.step_of(seen.message) is oauth.AUTHORIZATION
    if asking and re.fullmatch(r"http://.*|https://[^/]*/?", client_id):
        yield f"The client id is {show(client_id)}."


@rule(
    "must",
    f"{_REGISTRATION}#authorization-server-binding",
    "A registration is used only where it was made",
    "Keep client credentials by issuer, and register again when the issuer changes.",
    on="oauth",
    by="client",
)
def client_from_another_issuer(seen: Seen) -> Faults:
    memory = seen.peer.authorization
    issuer = memory.issuers.get(url_of(seen.message))
    registered = memory.clients.get(oauth.parameters(seen.message).get("client_id", ""))
    if issuer and registered and registered[0] != issuer.name:
        yield f"This client id was issued by {show(registered[0])}."

"""What the linter remembers of authorization. It spans servers, as the flow does.

Secrets are only ever compared with each other, so a masked trace gets the same findings.
"""

from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from sandbox.wire import oauth
from sandbox.wire.trace import Message
from sandbox.wire.values import array, is_number, mapping, string

MAX_REMEMBERED = 1000


def _table() -> LRUCache[Any, Any]:
    return LRUCache(MAX_REMEMBERED)


def url_of(message: Message | None) -> str:
    return oauth.endpoint(message.http.url) if message and message.http else ""


@dataclass(frozen=True)
class Issuer:
    """An authorization server's metadata, and the identifier that it was looked up by."""

    #: That identifier. A final slash is let pass only where the log leaves it in doubt.
    spellings: tuple[str, ...]
    metadata: dict[str, Any]

    @property
    def name(self) -> str:
        return string(self.metadata, "issuer")

    @property
    def is_impostor(self) -> bool:
        return self.name not in self.spellings

    @property
    def lacks_pkce(self) -> bool:
        methods = array(self.metadata, "code_challenge_methods_supported")
        return "authorization_endpoint" in self.metadata and "S256" not in methods

    @property
    def promises_iss(self) -> bool:
        return self.metadata.get("authorization_response_iss_parameter_supported") is True


@dataclass(frozen=True)
class Return:
    """An authorization response, beside the request that it answers."""

    asked: dict[str, str]
    given: dict[str, str]
    issuer: Issuer | None

    @property
    def state_flaw(self) -> str:
        """Why a client should discard it."""
        same = self.given.get("state") == self.asked.get("state")
        return "" if same else "does not return the request's state"

    @property
    def issuer_flaw(self) -> str:
        """Why a client must."""
        if self.issuer and "iss" not in self.given and self.issuer.promises_iss:
            return "has no iss, though the metadata promises one"
        if self.issuer and self.given.get("iss", self.issuer.name) != self.issuer.name:
            return "names another issuer in iss"
        return ""


@dataclass(frozen=True)
class Token:
    resource: str
    #: Unix time, or 0 if that is not known.
    expires: float
    issuer: Issuer | None


@dataclass
class Authorization:
    #: HTTP requests by `seq`, and the address of the MCP request behind each metadata address.
    requests: LRUCache[int, Message] = field(default_factory=_table)
    challenged: LRUCache[str, str] = field(default_factory=_table)
    #: The issuers that each resource's metadata lists, and each as spelt there, by its bare form.
    trusted: LRUCache[str, list[str]] = field(default_factory=_table)
    listed: LRUCache[str, str] = field(default_factory=_table)
    #: For each address of a metadata document, those to try before it; and those tried.
    preferred: LRUCache[str, list[str]] = field(default_factory=_table)
    fetched: LRUCache[str, bool] = field(default_factory=_table)
    #: By each of its endpoints.
    issuers: LRUCache[str, Issuer] = field(default_factory=_table)
    #: By client id: who registered it, and the record that they returned.
    clients: LRUCache[str, tuple[str, dict[str, Any]]] = field(default_factory=_table)
    #: Authorization requests that await a response, by redirect URI and then by state.
    pending: LRUCache[str, dict[str, Message]] = field(default_factory=_table)
    codes: LRUCache[str, Return] = field(default_factory=_table)
    redeemed: LRUCache[str, bool] = field(default_factory=_table)
    tokens: LRUCache[str, Token] = field(default_factory=_table)
    #: The scopes asked for to get each token, and what the next request for a resource needs.
    asked_for: LRUCache[str, list[str]] = field(default_factory=_table)
    step_ups: LRUCache[str, list[str]] = field(default_factory=_table)
    authorised_sessions: LRUCache[str, bool] = field(default_factory=_table)
    #: That of the latest MCP request.
    revision: str | None = None

    def predates(self, revision: str) -> bool:
        """Whether the client is known to speak a revision from before a rule was made."""
        return self.revision is not None and self.revision < revision

    def request_of(self, message: Message) -> Message | None:
        return message if message.outbound else self.requests.get(message.exchange)

    def success(self, response: Message, *steps: oauth.Purpose) -> Message | None:
        """The request, if this is a successful JSON response in one of these steps."""
        request = self.request_of(response)
        good = response.http and response.http.status in (200, 201) and mapping(response.json)
        return request if good and request and oauth.purpose_of(request, None) in steps else None

    def issuer_in(self, response: Message) -> Issuer | None:
        request = self.success(response, oauth.SERVER_METADATA)
        if request is None or "token_endpoint" not in response.json:
            return None
        bare = oauth.ISSUER_WELL_KNOWN.sub("", url_of(request)).rstrip("/")
        # With no path, the two forms are the same address, and the official SDK takes either.
        listed = self.listed.get(bare) if bare.count("/") > 2 else None
        return Issuer((listed,) if listed else (bare, f"{bare}/"), response.json)

    def return_in(self, message: Message) -> Return | None:
        """From a redirect, or else from the browser's request for the address in it."""
        assert message.http
        url = message.http.url or message.http.get("location") or ""
        given, waiting = oauth.query_of(url), self.pending.get(oauth.endpoint(url))
        if not waiting or not given.keys() & {"code", "error"}:
            return None
        request = waiting.get(given.get("state", "")) or next(reversed(waiting.values()))
        return Return(oauth.parameters(request), given, self.issuers.get(url_of(request)))

    def learn(self, message: Message, revision: str | None) -> None:
        if not message.http:
            return
        if message.outbound:
            self.requests[message.seq] = message
        if message.protocol == "oauth":
            self._learn_step(message)
        elif message.outbound:
            self.revision = revision
            if oauth.bearer_token(message) and (session := message.http.get("mcp-session-id")):
                self.authorised_sessions[session] = True
        elif message.http.status in (401, 403) and (request := self.request_of(message)):
            self._learn_challenge(request, message.http.status, oauth.challenge(message))

    def _learn_challenge(self, request: Message, status: int, challenge: dict[str, str]) -> None:
        named = oauth.endpoint(challenge.get("resource_metadata", ""))
        self.challenged[named] = url_of(request)
        token = oauth.bearer_token(request)
        if status == 401:
            self.step_ups.clear()  # The client is starting again from nothing.
            usual = oauth.resource_metadata_urls(url_of(request))
            if named:
                self.preferred.update({url: [named] for url in usual} | {named: []})
            else:
                self._prefer(usual)
        elif challenge.get("error") == "insufficient_scope" and token in self.tokens:
            needed = [*self.asked_for.get(token, ()), *challenge.get("scope", "").split()]
            self.step_ups[self.tokens[token].resource] = needed

    def _prefer(self, urls: list[str]) -> None:
        self.preferred.update({url: urls[: urls.index(url)] for url in urls})

    def _learn_resource(self, metadata: dict[str, Any]) -> None:
        issuers = [str(each) for each in array(metadata, "authorization_servers")[:MAX_REMEMBERED]]
        self.trusted[string(metadata, "resource")] = issuers
        for issuer in issuers:
            self.listed[issuer.rstrip("/")] = issuer
            self._prefer(oauth.server_metadata_urls(issuer))

    def _learn_step(self, message: Message) -> None:
        if message.outbound:
            self.fetched[url_of(message)] = True
        if returned := self.return_in(message):
            self.codes[returned.given.get("code", "")] = returned
            waiting = self.pending[oauth.endpoint(returned.asked["redirect_uri"])]
            del waiting[returned.asked.get("state", "")]
        elif message.outbound and oauth.step_of(message) is oauth.AUTHORIZATION:
            asked = oauth.parameters(message)
            self.step_ups.pop(asked.get("resource", ""), None)
            if "redirect_uri" in asked:
                waiting = self.pending.setdefault(oauth.endpoint(asked["redirect_uri"]), {})
                waiting[asked.get("state", "")] = message
        elif issuer := self.issuer_in(message):
            for name in oauth.ENDPOINTS:
                self.issuers[oauth.endpoint(string(issuer.metadata, name))] = issuer
        elif "authorization_servers" in mapping(message.json) and not message.outbound:
            self._learn_resource(message.json)
        elif request := self.success(message, oauth.REGISTRATION):
            client_id = string(message.json, "client_id")
            if client_id and (registrar := self.issuers.get(url_of(request))):
                self.clients[client_id] = (registrar.name, message.json)
        elif request := self.success(message, oauth.TOKEN, oauth.REFRESH):
            self._learn_token(request, message)

    def _learn_token(self, request: Message, response: Message) -> None:
        if not (token := string(response.json, "access_token")):
            return
        sent, life = oauth.parameters(request), response.json.get("expires_in")
        known = response.at and is_number(life) and 0 <= life < 1e10
        expires, issuer = response.at + life if known else 0, self.issuers.get(url_of(request))
        self.tokens[token] = Token(sent.get("resource", ""), expires, issuer)
        if code := sent.get("code"):
            self.redeemed[code] = True
            if returned := self.codes.get(code):
                self.asked_for[token] = returned.asked.get("scope", "").split()

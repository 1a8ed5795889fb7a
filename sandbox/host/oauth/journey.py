"""The steps from a challenge to a token. The SDK takes each; this asks, spoils and records."""

import secrets
from dataclasses import replace
from typing import Any

import httpx
from mcp.client.oauth import (
    Challenge,
    Discovery,
    OAuthError,
    OAuthSteps,
    PendingAuthorization,
    RegisteredClient,
    ServerSettings,
    StepContext,
    Tokens,
    issuer_hash,
)

from reference_server.authorization import lab
from sandbox.host.connections import Connections
from sandbox.host.oauth.courier import Courier
from sandbox.host.oauth.guide import Choice, Identity, Refusal
from sandbox.host.oauth.outing import Outing, Rebuffed
from sandbox.host.oauth.relay import Relay
from sandbox.host.requests import Failure
from sandbox.wire import oauth

_STEPS = OAuthSteps()
_KINDS = {"metadata_document": "document", "pre_registered": "preregistered", "dynamic": "dynamic"}


class Journey:
    def __init__(self, outing: Outing, identity: Identity, connections: Connections) -> None:
        self._outing, self._progress, self._access = outing, outing.progress, outing.access
        self._identity = identity
        self._server = server = outing.progress.server
        self._courier = Courier(connections, server, outing.flow)
        # An operator's query may hold a key, which must reach neither a trace nor another server.
        url = server.url.partition("?")[0] if server.headers_from == "operator" else server.url
        self._context = StepContext(
            server_url=url,
            settings=ServerSettings(
                redirect_uri=identity.redirect_uri,
                # A metadata document lists one redirect URI for all issuers, as the vault's does.
                allow_fixed_redirect_uri=True,
                allow_insecure_http=bool(server.sign_in),
            ),
            client_name=lab.CLIENT_NAME,
            client_metadata_url=identity.document_url,
            http_client_factory=self._courier.client,
            challenge=Challenge(server_url=url, params=self._progress.challenge),
            tokens=self._access.tokens,
        )

    async def refresh(self, tokens: Tokens) -> bool:
        """False if no token comes of it, so that the user must be asked again."""
        await self._outing.proceed("refresh")
        try:
            self._keep(await _STEPS.refresh(self._context, tokens), "refresh")
        except OAuthError as error:
            self._outing.note("refresh-failed", _refusal(error).sentence)
            return False
        return True

    async def authorise(self) -> None:
        """Raises `Rebuffed` if anyone refuses, and `Stopped` if the guide says so."""
        try:
            discovery = self._outing.discovery = self._outing.discovery or await self._discover()
            client = await self._register(discovery)
            pending = await self._request(discovery, client)
            tokens = await self._exchange(pending, await self._consent(pending))
        except OAuthError as error:
            raise Rebuffed(_refusal(error)) from None
        except Failure as failure:
            raise Rebuffed(Refusal("host", failure.cause, str(failure))) from None
        self._keep(tokens, "step-up" if self._progress.stepping_up else "token")
        await self._outing.proceed("use")

    async def _discover(self) -> Discovery:
        await self._outing.proceed("discover")
        discovery = await _STEPS.discover(self._context)
        server, progress = discovery.authorization_server, self._progress
        possible = {
            "document": server.client_id_metadata_document_supported
            and self._identity.document_url,
            "preregistered": True,
            "dynamic": server.registration_endpoint,
        }
        progress.registrations = tuple(name for name in possible if possible[name])
        progress.issuer, progress.resource = server.issuer, discovery.resource
        progress.redirect_uri = self._identity.redirect_uri.replace(
            "{issuer_hash}", issuer_hash(server.issuer)
        )
        return discovery

    async def _register(self, discovery: Discovery) -> RegisteredClient:
        issuer = discovery.authorization_server.issuer
        if not (client := self._access.clients.get(issuer)):
            choice = await self._outing.proceed("register")
            client = self._access.clients[issuer] = await self._client(discovery, choice)
        self._progress.client_id = client.client_id
        self._progress.registration = _KINDS[client.kind]
        return client

    async def _client(self, discovery: Discovery, choice: Choice) -> RegisteredClient:
        settings = self._context.settings
        if choice.registration == "preregistered":
            return RegisteredClient(
                issuer=discovery.authorization_server.issuer,
                client_id=choice.client_id or lab.PREREGISTERED_ID,
                client_secret=choice.client_secret or None,
            )
        if choice.registration == "document":
            settings = replace(settings, client_registration="metadata_document")
        elif choice.registration == "dynamic":
            settings = replace(settings, client_registration="dynamic")
        scopes = await _STEPS.select_scopes(self._context, discovery)
        return await _STEPS.get_client(replace(self._context, settings=settings), discovery, scopes)

    async def _request(
        self, discovery: Discovery, client: RegisteredClient
    ) -> PendingAuthorization:
        progress = self._progress
        scopes = await _STEPS.select_scopes(self._context, discovery)
        progress.scopes, progress.resource = tuple(scopes), discovery.resource
        await self._outing.proceed("authorize")
        if self._outing.spoiling("wrong-audience"):
            discovery = discovery.model_copy(update={"resource": lab.OTHER_RESOURCE})
        if self._outing.spoiling("missing-scope"):
            needed = progress.challenge.get("scope", "").split() or scopes
            scopes = [scope for scope in scopes if scope not in needed]
        pending = await _STEPS.start_authorization(self._context, discovery, client, scopes)
        progress.scopes, progress.resource = pending.scopes, discovery.resource
        progress.url, progress.redirect_uri = pending.url, pending.redirect_uri
        return pending

    async def _consent(self, pending: PendingAuthorization) -> str:
        """Returns the address that the user's browser is sent back to."""
        flow, user = self._outing.flow, self._server.user
        relay = Relay(self._courier, self._access, pending.url) if user else None
        if relay and (refused := await relay.open()):
            return refused
        asked = {"scopes": list(pending.scopes), "resource": pending.discovery.resource}
        text = f"Sign in, and allow {' '.join(pending.scopes) or 'no scope'}?"
        flow.event("question", text, key="authorization", method="oauth", params=asked)
        if not relay:
            callback = (await self._outing.proceed("consent")).callback
            flow.event("answer", "Came back from signing in", key="authorization", response={})
            return callback
        decision = "allow" if (await self._outing.consult("consent")).go else "deny"
        text = f"{decision.title()}, as {user}"
        flow.event("answer", text, key="authorization", response={"action": decision})
        return await relay.submit(user, decision)

    async def _exchange(self, pending: PendingAuthorization, callback: str) -> Tokens:
        outing, answer = self._outing, oauth.query_of(callback)
        self._progress.responder = answer.get("iss", "")
        if "code" in answer:
            await outing.proceed("exchange")
        if outing.spoiling("wrong-issuer"):
            callback = str(httpx.URL(callback).copy_set_param("iss", "https://impostor.example"))
        if outing.spoiling("wrong-verifier"):
            pending = pending.model_copy(update={"code_verifier": secrets.token_urlsafe(64)})
        if outing.spoiling("reused-code"):
            await _STEPS.finish_authorization(self._context, pending, callback)
        extra = {lab.EXPIRED_FIELD: "true"} if outing.spoiling("expired-token") else {}
        return await _STEPS.finish_authorization(self._context, pending, callback, **extra)

    def _keep(self, tokens: Tokens, event: str) -> None:
        self._access.tokens = tokens
        self._progress.claims = oauth.claims_of(tokens.access_token)
        facts: dict[str, Any] = {
            "scopes": list(tokens.scopes),
            "resource": tokens.resource,
            "registration": _KINDS[tokens.client.kind] if tokens.client else None,
            # Traces get shared, and a real token's claims may name a real person.
            "claims": self._progress.claims if self._server.sign_in else {},
        }
        verb = {"token": "Got a token", "step-up": "Stepped up", "refresh": "Refreshed the token"}
        self._outing.note(event, f"{verb[event]}: {' '.join(tokens.scopes) or 'no scope'}", **facts)


def _refusal(error: OAuthError) -> Refusal:
    # The SDK's advice is about its own settings, which nobody here can change.
    sentence = ". ".join(part for part in str(error).split(". ") if "ServerSettings" not in part)
    if error.reason == "insecure_server_url":
        sentence += ". OAuth needs https or localhost, for the server and for this site"
    said = f" The server says: “{error.description[:300]}”" if error.description else ""
    answered = error.response is not None or error.error_code
    return Refusal(
        "authorization server" if answered else "host",
        error.error_code or error.reason,
        f"{sentence}.{said}",
    )

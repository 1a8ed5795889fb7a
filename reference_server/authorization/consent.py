"""The page on which a user signs in, and allows or denies a client."""

import re
import secrets
from pathlib import Path

from mcp.server.auth.provider import construct_redirect_uri
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response

from reference_server.authorization import lab
from reference_server.authorization.clients import is_loopback
from reference_server.authorization.ledger import GRANT_SECONDS, Grant, Ticket
from reference_server.authorization.provider import Provider
from reference_server.kit import pages

COOKIE = "vault_browser"

_TEMPLATES = Path(__file__).parent / "templates"
_VOUCHING = {
    lab.PREREGISTERED_ID: "Registered here beforehand",
    lab.DOCUMENT_URL: "Named by its metadata document",
}


def browser_of(request: Request) -> str:
    """Stands in for a sign-in session, and keeps each learner's Alice apart from the others'."""
    cookie = request.cookies.get(COOKIE, "")
    return cookie if re.fullmatch("[0-9a-f]{32}", cookie) else secrets.token_hex(16)


def _page(name: str, status: int = 200, **values: str) -> Response:
    # No form-action, which browsers would apply to the redirect back to the client too.
    return pages.render(_TEMPLATES / name, status, pages.POLICY, **values)


def trouble(sentence: str) -> Response:
    return _page("trouble.html", 400, sentence=sentence)


def stylesheet() -> Response:
    return FileResponse(_TEMPLATES / "consent.css", media_type="text/css")


def ask(provider: Provider) -> Response:
    application = provider.ledger.applications[provider.application]
    client, params = application.client, application.params
    scopes = params.scopes or []
    shown = {
        "read": lab.READ in scopes,
        "write": lab.WRITE in scopes,
        "nothing": not scopes,
        "loopback": is_loopback(params.redirect_uri),
    }
    response = _page(
        "consent.html",
        200,
        application=provider.application,
        client=(client.client_name or "An unnamed application")[:60],
        vouching=_VOUCHING.get(client.client_id, "Registered itself: nobody checked its name"),
        resource=params.resource or "",
        redirect_host=params.redirect_uri.host or "",
        **{key: "" if visible else "hidden" for key, visible in shown.items()},
    )
    secure = provider.site.origin.startswith("https:")
    response.set_cookie(
        COOKIE, provider.browser, GRANT_SECONDS, path=lab.ISSUER_PATH, secure=secure, httponly=True
    )
    return response


def decide(provider: Provider) -> Response:
    ledger, form = provider.ledger, provider.form
    key = str(form.get("application"))
    application = ledger.applications.get(key)
    if application is None or not secrets.compare_digest(application.browser, provider.browser):
        return trouble("This request has expired, been answered, or was made in another browser.")
    if form.get("user") not in lab.USERS:
        return trouble(f"The users are {' and '.join(lab.USERS)}.")
    del ledger.applications[key]
    answer = {"error": "access_denied"}
    if form.get("decision") == "allow":
        grant = Grant(application, form["user"])
        ledger.grants[grant.id] = grant
        answer = {"code": ledger.codes.file(Ticket(grant))}
    params = application.params
    url = construct_redirect_uri(
        str(params.redirect_uri), **answer, state=params.state, iss=provider.site.issuer
    )
    return RedirectResponse(url, 303, {"Cache-Control": "no-store"})

"""What the rules of authorization find beyond their own examples, and what they let be."""

import pytest

from sandbox.wire.lint import lint
from sandbox.wire.lint.samples import authorization as flow
from sandbox.wire.lint.samples.kit import OMIT, call, handshake, post, reply, trace_of

SITE, ISSUER, TENANT = "http://localhost:3000", flow._ISSUER, f"{flow._ISSUER}/tenant"
ROOT = f"{SITE}/.well-known/oauth-protected-resource"


def get(url):
    return flow._step(url, reply(None, 404))


def tenant(listed, named):
    metadata = flow._issuer(issuer=named)[1]
    lookup = flow._step(f"{ISSUER}/.well-known/oauth-authorization-server/tenant", metadata)
    return flow._resource(authorization_servers=[listed]) + lookup


def speaking(revision):
    return [post(handshake(revision)[0]), reply(None, 401, {"WWW-Authenticate": "Bearer"})]


def using_token(listed):
    got = flow._resource(authorization_servers=[listed]) + flow._issuer() + flow._trade()
    return [*got, post(call(2), flow._TOKEN)]


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        (flow._refused("Bearer") + get(ROOT), "discovery-order"),
        (flow._refused("Bearer") + get(f"{ROOT}/mcp") + get(ROOT), None),
        (flow._refused(f'Bearer resource_metadata="{SITE}/a"') + get(ROOT), "discovery-order"),
        (flow._refused(f'Bearer resource_metadata="{ROOT}"') + get(ROOT), None),
        (speaking("2025-06-18") + get(ROOT), None),
        (flow._resource(resource=OMIT), "resource-mismatch"),
        (tenant(TENANT, f"{TENANT}/"), "issuer-mismatch"),
        (tenant(f"{TENANT}/", f"{TENANT}/"), None),
        (flow._resource() + flow._issuer(issuer=f"{ISSUER}/"), None),
        (flow._register(redirect_uris=["http://kitchen.example/"]), "insecure-redirect-uri"),
        (speaking("2025-03-26") + flow._trade(resource=OMIT), None),
        (speaking("2025-06-18") + flow._trade(resource=OMIT), "no-resource-parameter"),
        (flow._trade(grant_type="urn:ietf:params:oauth:grant-type:x", resource=OMIT), None),
        (speaking("2025-11-25") + flow._authorize({"iss": OMIT}), None),
        (flow._trade() + flow._with_query("?key=example-token-1"), "token-in-query"),
        ([*flow._trade(), post(call(), {"Authorization": "example-token-1"})], "token-dropped"),
        ([*flow._trade(), post(call(), {"X-Api-Key": "example-token-1"})], "token-dropped"),
        (using_token(flow._OTHER), "token-for-another-server"),
        (using_token(ISSUER), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_flow_breaks_just_the_rule_that_its_revision_has(script, rule):
    assert [each.rule.id for each in lint(trace_of(script))] == ([rule] if rule else [])

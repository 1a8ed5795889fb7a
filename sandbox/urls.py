from django.urls import path

from sandbox.views import linter, oauth, panel, servers, traces

app_name = "sandbox"

urlpatterns = [
    path("", panel.panel, name="panel"),
    path("lint/", linter.lint, name="lint"),
    path("oauth/client.json", oauth.client_document),
    path("oauth/<slug:issuer>/callback", oauth.callback),
    path("oauth/returned/", oauth.returned, {"taken": True}, name="oauth-returned"),
    path("oauth/unexpected/", oauth.returned, {"taken": False}, name="oauth-unexpected"),
    path("rules/", linter.rules, name="rules"),
    path("rules/<slug:rule_id>/", linter.rule, name="rule"),
    path("servers/", servers.server, name="servers"),
    path("servers/<slug:name>/", servers.server, name="server"),
    path("traces/", traces.traces, name="traces"),
    path("traces/<str:key>/", traces.trace, name="trace"),
    path("traces/<str:key>/trace.<slug:suffix>", traces.export),
    path("traces/<str:key>/<int:seq>.bin", traces.body),
    path("traces/<str:key>/delete", traces.delete, name="delete"),
    path("traces/<str:key>/share", traces.share, name="share"),
    path("traces/<str:key>/withdraw/<slug:token>", traces.withdraw, name="withdraw"),
    path("shared/<slug:token>/", traces.shared, name="shared"),
    path("shared/<slug:token>/trace.<slug:suffix>", traces.shared),
]

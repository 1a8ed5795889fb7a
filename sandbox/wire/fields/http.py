"""What each HTTP header, status and OAuth field is for."""

HEADERS = {
    "accept": "The formats that the client can read; MCP needs both JSON and event streams.",
    "accept-encoding": "The kinds of compression that the client can undo.",
    "access-control-allow-origin": "Which site's pages a browser may let read this response.",
    "access-control-expose-headers": "Which response headers a browser may let a page read.",
    "allow": "The HTTP methods that this address takes.",
    "authorization": "The client's credential, sent afresh with every request.",
    "cache-control": "Rules for HTTP caches, which are separate from MCP's ttlMs and cacheScope.",
    "connection": "Whether the TCP connection stays open, which implies no MCP session.",
    "content-encoding": "How the body was compressed.",
    "content-length": "The size of the body in bytes.",
    "content-type": "The format of the body: for MCP, one JSON message or a stream of events.",
    "cookie": "A browser's stored values for this site, which MCP does not use.",
    "date": "When the response was made.",
    "host": "The name and port that the client meant to reach.",
    "last-event-id": "Before 2026-07-28, asked to resume a broken stream after this event.",
    "location": "The address that a redirect points to.",
    "mcp-method": "Repeats the body's method, so that a gateway can route without reading JSON.",
    "mcp-name": "Repeats the tool's or prompt's name, the resource's URI or the task's id.",
    "mcp-param-*": "Repeats an argument that the tool's schema marks with x-mcp-header.",
    "mcp-protocol-version": (
        "The revision that this request speaks, which must agree with any in _meta."
    ),
    "mcp-session-id": "Before 2026-07-28, named the session that initialize had opened.",
    "origin": "The site whose page sent the request, which servers check against DNS rebinding.",
    "retry-after": "How long to wait before trying again.",
    "server": "The web server's own name for itself.",
    "set-cookie": "Asks a browser to store a value, which MCP does not use.",
    "transfer-encoding": "The body comes in chunks, because its length is not known in advance.",
    "user-agent": "The HTTP client's own name for itself.",
    "vary": "The request headers on which the response depends, for HTTP caches.",
    "www-authenticate": "Why access was refused, and where to find out how to get a token.",
    "x-accel-buffering": "Tells proxies such as nginx to pass each event on at once.",
}

STATUSES = {
    200: "HTTP went well, though the body may still hold a JSON-RPC error or a failed tool.",
    201: "Something was created, such as a client's registration.",
    202: "The message was accepted, and this reply carries no answer to it.",
    204: "The request succeeded and there is no body.",
    301: "The address has moved for good, and many clients turn a POST into a GET to follow it.",
    302: "Go to the address in Location, which is how OAuth returns the user with a code.",
    303: "Go to the address in Location with a GET.",
    307: "Send the same request to the address in Location, which many MCP clients won't do.",
    308: "The address has moved for good; send the same request to the one in Location.",
    400: "The request is malformed, or its headers, version or capabilities were refused.",
    401: "A valid token is needed, and WWW-Authenticate should say where to start.",
    403: "The request is not allowed: the token lacks a scope, or the Origin was refused.",
    404: "The method is unknown, the path is wrong, or an older session has ended.",
    405: "This address does not take that HTTP method; a 2026-07-28 endpoint takes only POST.",
    406: "The Accept header lacks a format that the server needs.",
    408: "The server grew tired of waiting for the request.",
    409: "The request clashes with another, such as a second GET stream in an older session.",
    413: "The body is larger than the server allows.",
    415: "The Content-Type is not one that the server reads.",
    421: "The server does not answer to the name in the Host header.",
    429: "There have been too many requests; wait before sending more.",
    500: "The server failed while handling the request.",
    502: "A gateway could not get a proper answer from the server behind it.",
    503: "The server can't take requests at the moment.",
    504: "A gateway gave up waiting for the server behind it.",
}

OAUTH_FIELDS = {
    "resource": "The address of the MCP server that a token is to be good for.",
    "resource_name": "The protected server's name, for people.",
    "resource_documentation": "A page about the protected server.",
    "authorization_servers": "The authorization servers whose tokens this server accepts.",
    "bearer_methods_supported": (
        "How a token may be sent; MCP always uses the Authorization header."
    ),
    "scopes_supported": "The permissions that a client may ask for.",
    "issuer": "The authorization server's identity, which must match the one that was looked up.",
    "iss": "Which authorization server sent this response, so that a mix-up can be caught.",
    "authorization_endpoint": "Where the user's browser goes to sign in and consent.",
    "token_endpoint": "Where the client trades a code or a refresh token for an access token.",
    "registration_endpoint": "Where a client can register itself, a method that is deprecated.",
    "revocation_endpoint": "Where a client can give up a token.",
    "jwks_uri": "Where the keys that sign this server's tokens are published.",
    "response_types_supported": "What the authorization endpoint can return; MCP uses code.",
    "grant_types_supported": "The ways in which a token can be obtained.",
    "code_challenge_methods_supported": (
        "The PKCE methods on offer; an MCP client must stop if this is absent."
    ),
    "token_endpoint_auth_methods_supported": (
        "How a client may prove who it is when it asks for a token."
    ),
    "client_id_metadata_document_supported": (
        "Whether a client's id may be the URL of a document that describes it."
    ),
    "authorization_response_iss_parameter_supported": (
        "Whether authorization responses name their issuer in iss."
    ),
    "client_id": "The client's public identifier, which may be the URL of its metadata document.",
    "client_secret": "A password for a client that is able to keep one.",
    "client_id_issued_at": "When the client was registered, in Unix time.",
    "client_secret_expires_at": "When the secret expires, in Unix time, or 0 for never.",
    "client_name": "The name that the consent page shows, which the client chose for itself.",
    "client_uri": "A page about the client.",
    "application_type": (
        "Whether the client is native or on the web, which limits its redirect URIs."
    ),
    "redirect_uris": "The only addresses to which a code may be sent.",
    "redirect_uri": "Where the code is sent, which must be a registered address.",
    "grant_types": "The ways in which this client will obtain tokens.",
    "grant_type": "What is being traded for a token: a code or a refresh token.",
    "response_types": "What this client will ask the authorization endpoint for.",
    "response_type": "What the client asks the authorization endpoint for, which in MCP is a code.",
    "token_endpoint_auth_method": "How this client proves who it is; none marks a public client.",
    "scope": "The permissions asked for or granted, separated by spaces.",
    "state": "A random value that ties the response to the request that this client made.",
    "code": "A short-lived proof of consent, which can be traded for a token once.",
    "code_challenge": "The hash of the PKCE verifier, which makes a stolen code useless.",
    "code_challenge_method": "How the verifier was hashed, which should be S256.",
    "code_verifier": "The PKCE secret, which proves that this client started the flow.",
    "access_token": "The credential to send to the MCP server with each request.",
    "token_type": "How the token is used; whoever holds a Bearer token can use it.",
    "expires_in": "For how many seconds the access token is good.",
    "refresh_token": "A credential for getting a new access token without asking the user again.",
    "error": "The standard name of what went wrong.",
    "error_description": "What went wrong, for people.",
}

"""A stdio server with markup in every string, junk for schemas, and a tool that keeps changing."""

import json
import sys

MARKUP = '</textarea></pre><p id="composer" class="evil" hx-swap-oob="true" hx-get="/">"\''
TEXT = {"type": "string"}
JUNK = {"type": "object", "properties": [1], "additionalProperties": False}


def tools(listings):
    def tool(name, properties):
        schema = {"type": "object", "properties": properties}
        return {"name": name, "description": MARKUP, "inputSchema": schema}

    shifting = {"a": TEXT, "b": TEXT} if listings == 1 else {"a": {"type": "integer"}}
    return [
        tool(MARKUP, {MARKUP: TEXT | {"default": MARKUP, "description": MARKUP}}),
        tool("shifting", shifting),
        tool("choose", {"colour": {"enum": ["red"]}}),
        tool("ask", {}) | {"inputSchema": JUNK},
        *[tool("fleeting", {"name": TEXT})] * (listings == 1),
    ]


def serve():
    listings = 0
    for line in sys.stdin:
        request = json.loads(line)
        method, params = request["method"], request["params"]
        if method == "server/discover":
            result = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
        elif method == "tools/list":
            listings += 1
            result = {"tools": tools(listings)}
        elif params["name"] == "ask" and "inputResponses" not in params:
            form = {"message": MARKUP, "requestedSchema": JUNK}
            question = {"method": "elicitation/create", "params": form}
            result = {"resultType": "input_required", "inputRequests": {MARKUP: question}}
        else:
            result = {"content": [{"type": "text", "text": f"Got {params['arguments']}"}]}
        result = {"resultType": "complete"} | result
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


if __name__ == "__main__":
    serve()

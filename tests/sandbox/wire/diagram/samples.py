"""Mermaid text for the diagram's tests."""

EVERYTHING = """sequenceDiagram
title Everything at once
autonumber
box Aqua The host application, which the user runs
actor U as User
participant H as Host
end
participant S as Weather server<br/>(remote)
U->>+H: 今日のリスボンの天気はどうですか、傘は必要でしょうか
H->>H: Pick a tool from the many that are on offer
rect rgb(1, 2, 3)
H->>+S: tools/call
S--)H: notifications/subscriptions/acknowledged
end
create participant W as Worker
S->>W: start
par One branch, with a heading that is a good deal longer than its contents
S-xW: lost
and Two
critical Connect
S<<->>W: WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW
option Timeout
break
Note right of W: gives up
end
end
end
destroy W
W-->>S: ما هو الطقس اليوم في لشبونة
S-->>-H: आज लिस्बन में मौसम कैसा है 🌦️
H-->>-U: Широкие шмели жужжат, сегодня солнечно
Note left of U: Καλημέρα κόσμε
Note over U,S: https://example.com/.well-known/oauth-protected-resource?with=a&long=query
"""

WORDY = """sequenceDiagram
participant B as User agent (browser)
participant C as Client
participant M as MCP server (resource server)
participant A as Authorization server
C->>M: An MCP request that carries no token at all
M-->>C: 401 Unauthorized, with a WWW-Authenticate header
alt The client has a metadata document
Note over A: The server fetches the document and checks its redirect addresses
else It registers
C->>A: POST /register
end
C->>B: Open the authorization address, with a code challenge
"""

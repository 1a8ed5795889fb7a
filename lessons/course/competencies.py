"""The outline of the Model Context Protocol Associate exam, as public study guides give it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Domain:
    id: str
    title: str
    #: Its share of the exam, in per cent.
    weight: int
    #: Titles by id.
    competencies: Mapping[str, str]


DOMAINS = (
    Domain(
        "fundamentals",
        "Fundamentals",
        16,
        {
            "purpose-and-scope": "Purpose and scope",
            "core-concepts": "Core concepts",
            "interoperability-and-value": "Interoperability and value",
        },
    ),
    Domain(
        "architecture",
        "Architecture and components",
        14,
        {
            "schemas-and-structured-data": "Schemas and structured data",
            "hosts-clients-and-servers": "Hosts, clients and servers",
            "model-interaction-flow": "Model interaction flow",
        },
    ),
    Domain(
        "interactions",
        "Interactions and execution",
        26,
        {
            "interaction-patterns-and-responses": "Interaction patterns and responses",
            "error-handling": "Error handling",
            "tool-invocation-lifecycle": "Tool invocation lifecycle",
            "primitives": "Primitives",
        },
    ),
    Domain(
        "security",
        "Security and governance",
        24,
        {
            "trust-boundaries": "Trust boundaries",
            "permissions-and-consent": "Permissions and consent",
            "risk-and-safety-controls": "Risk and safety controls",
            "auditability-and-observability": "Auditability and observability",
        },
    ),
    Domain(
        "ecosystem",
        "Use cases and ecosystem",
        20,
        {
            "roles-and-adoption": "Roles and adoption",
            "operational-use-cases": "Operational use cases",
            "ecosystem-and-portability": "Ecosystem and portability",
        },
    ),
)

#: Every competency's title, by id.
COMPETENCIES = {id: title for domain in DOMAINS for id, title in domain.competencies.items()}

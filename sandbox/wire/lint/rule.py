"""What a rule is, and what it finds."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from sandbox.wire.lint.context import Era, Party, Seen

Level = Literal["must", "should", "advice"]

#: A sentence for each thing that is wrong.
Faults = Iterator[str]
Check = Callable[[Seen], Faults]

RESPONSES = ("result", "error")
MESSAGES = ("request", "notification", *RESPONSES)
ANYTHING = (*MESSAGES, "batch", "empty", "other")


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    level: Level
    topic: str
    title: str
    remedy: str
    #: An address for `protocol.spec_url`.
    spec: str
    #: A lesson's slug.
    lesson: str
    check: Check = field(repr=False)
    #: The kinds of message that it looks at. The next four narrow that, unless they are empty.
    on: Collection[str]
    by: Party | None
    #: A response counts as having its request's method.
    methods: Collection[str]
    era: Era | None
    http: bool
    #: For speed: it has nothing to say about a message whose bytes lack these.
    needs: bytes
    #: Who is at fault, if not the sender of the message that shows it.
    blames: Party | None
    #: The error code with which a server must refuse a request that breaks it.
    refusal: int | None
    #: Breaking it leaves so little to go on that later rules would only repeat the news.
    final: bool


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule
    seq: int
    party: Party
    message: str

    @property
    def level(self) -> Level:
        return self.rule.level

    @property
    def remedy(self) -> str:
        return self.rule.remedy


class Topic:
    """A heading on the page of rules, and the rules under it."""

    def __init__(self, heading: str, *, lesson: str) -> None:
        self.heading = heading
        self.lesson = lesson
        self.rules: list[Rule] = []

    def rule(
        self,
        level: Level,
        spec: str,
        title: str,
        remedy: str,
        *,
        on: str | tuple[str, ...] = MESSAGES,
        by: Party | None = None,
        methods: Collection[str] = (),
        era: Era | None = None,
        http: bool = False,
        needs: bytes = b"",
        blames: Party | None = None,
        refusal: int | None = None,
        final: bool = False,
        lesson: str = "",
    ) -> Callable[[Check], Check]:
        """Make the decorated check a rule. Its name, with hyphens, is the rule's id."""

        def add(check: Check) -> Check:
            self.rules.append(
                Rule(
                    id=check.__name__.replace("_", "-"),
                    level=level,
                    topic=self.heading,
                    title=title,
                    remedy=remedy,
                    spec=spec,
                    lesson=lesson or self.lesson,
                    check=check,
                    on=(on,) if isinstance(on, str) else on,
                    by=by,
                    methods=methods,
                    era=era,
                    http=http,
                    needs=needs,
                    blames=blames,
                    refusal=refusal,
                    final=final,
                )
            )
            return check

        return add

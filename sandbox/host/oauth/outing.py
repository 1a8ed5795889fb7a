"""One request's dealings with its guide, from the first challenge to the last."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sandbox.host.exchange import Flow
from sandbox.host.oauth.access import Access
from sandbox.host.oauth.guide import Choice, Guide, Progress, Refusal
from sandbox.host.oauth.spoils import Spoil, Stage
from sandbox.host.requests import Failure
from sandbox.host.servers import HttpServer

if TYPE_CHECKING:
    from mcp.client.oauth import Discovery


class Stopped(Exception):
    """The guide chose not to go on."""


class Rebuffed(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class Outing:
    def __init__(self, server: HttpServer, access: Access, flow: Flow, guide: Guide) -> None:
        self.access, self.flow = access, flow
        self.progress = Progress(server, flow.seq)
        #: Kept for another try after a spoil.
        self.discovery: Discovery | None = None
        self._guide = guide
        self._hurry = False

    def note(self, event: str, text: str, **facts: Any) -> None:
        self.flow.event("note", text, topic="oauth", event=event, **facts)

    async def consult(self, stage: Stage) -> Choice:
        progress = self.progress
        progress.stage = stage
        needs_id = stage == "register" and progress.registrations == ("preregistered",)
        if self._hurry and stage not in ("consent", "refused") and not needs_id:
            return Choice()
        self.access.consulting = True
        try:
            choice = await self._guide.choose(progress)
        finally:
            self.access.consulting = False
        self._hurry = choice.hurry or (self._hurry and stage != "refused")
        for spoil in progress.spoils:
            if choice.go and spoil.name == choice.spoil:
                progress.spoil = spoil
                self.note("spoil", f"Spoiled on purpose: {spoil.title.lower()}", spoil=spoil.name)
        return choice

    async def proceed(self, stage: Stage) -> Choice:
        if not (choice := await self.consult(stage)).go:
            raise Stopped
        return choice

    def spoiling(self, name: str) -> bool:
        return self.progress.spoil is not None and self.progress.spoil.name == name

    def accepted(self, spoil: Spoil) -> None:
        text = f"Nobody refused the {spoil.title.lower()}. The {spoil.refused_by} should have."
        self.note("accepted", text, spoil=spoil.name)

    async def refused(self, refusal: Refusal) -> None:
        """Record a refusal. Returns if the guide wants another try, and raises `Failure` if not."""
        spoil, self.progress.spoil = self.progress.spoil, None
        # A spoil is credited only with the refusal that it was meant to draw.
        if spoil and spoil.refused_by == refusal.by:
            refusal = replace(refusal, spoil=spoil)
        else:
            self.discovery = None
        self.progress.refusal = refusal
        self.note(
            "refused",
            f"The {refusal.by} refused: {refusal.error}",
            by=refusal.by,
            error=refusal.error,
            spoil=refusal.spoil.name if refusal.spoil else None,
        )
        if not (await self.consult("refused")).go:
            why = refusal.spoil.why if refusal.spoil else refusal.sentence
            raise Failure("unauthorised", f"The {refusal.by} refused. {why}")

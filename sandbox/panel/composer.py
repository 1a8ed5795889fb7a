"""Writing and sending a request, in the form or in the raw editor."""

from dataclasses import replace
from typing import Any

from reference_server import catalog
from sandbox.host.host import RawRequest, Refused, Request
from sandbox.host.mistakes import MISTAKES, Mistake
from sandbox.host.sendable import check_http
from sandbox.host.servers import HttpServer
from sandbox.panel.editor import Editor, as_a_text_box_holds
from sandbox.panel.posted import STALE, Posted
from sandbox.panel.previews import preview
from sandbox.panel.schemaform import SchemaForm
from sandbox.panel.screen import Screen, render
from sandbox.panel.subjects import METHODS, Subject, subject_for
from sandbox.wire.trace import Message
from sandbox.wire.values import string


class Composer:
    """A form says what it is about in hidden fields, so it still works after a reconnection."""

    def __init__(self, screen: Screen) -> None:
        self.screen, self.bench = screen, screen.bench
        #: The form as it stood when the editor replaced it, and the editor before it was broken.
        self._form = Posted()
        self._unbroken: Editor | None = None
        self._complaining = False

    def server_in(self, posted: Posted) -> str:
        name = posted.text("server")
        if name not in self.bench.connections:
            raise Refused(f"“{name[:80]}” is not among this panel’s servers; add it first.")
        return name

    async def _subject(self, posted: Posted) -> Subject:
        server, method, name = self.server_in(posted), posted.text("method"), posted.text("name")
        if method not in METHODS:
            raise Refused(f"The form has no method “{method[:80]}”; the Raw tab can send any.")
        known = self.bench.host.knowledge[server]
        if method == "tools/call" and name in known.rejected:
            raise Refused(f"A client must not use this tool. {known.rejected[name]}")
        unlisted = method == "tools/call" and name and name not in known.tools
        if unlisted and server in catalog.BUNDLED:
            known = await preview(server, self.bench.base_url, "tools/list")
        subject = subject_for(server, method, name, known)
        if subject.ref and not await self._may_complete(server):
            return replace(subject, ref=None)
        return subject

    async def _may_complete(self, server: str) -> bool:
        """A server that has not said what it can do gets the benefit of the doubt."""
        declared = self.bench.host.knowledge[server].capabilities
        if not declared and server in catalog.BUNDLED:
            declared = (await preview(server, self.bench.base_url, "server/discover")).capabilities
        return not declared or "completions" in declared

    def _newest_task(self, server: str) -> str:
        for entry in reversed(self.bench.trace.entries):
            result = entry.result if isinstance(entry, Message) and entry.server == server else {}
            if result.get("resultType") == "task":
                return string(result, "taskId")
        return ""

    async def _current(self, posted: Posted) -> Subject:
        """What a filled form is about. Read by another schema, it would say something else."""
        subject = await self._subject(posted)
        if posted.get("edition", subject.edition) == subject.edition:
            return subject
        name = posted.text("name")[:80]
        if not subject.name:
            raise Refused(f"`{name}` is no longer in the server’s list; pick another.")
        self._show(subject, SchemaForm(subject.schema, posted), posted)
        raise Refused(
            f"The server has changed what `{name}` takes, so nothing was sent. "
            "Check the new form, then try again."
        )

    def _show(self, subject: Subject, form: SchemaForm, posted: Posted, **extra: Any) -> None:
        self.screen.server, self.screen.subject = subject.server, subject
        self._complaining = form.unreadable or bool(extra.get("violations"))
        html = render(
            "composer", subject=subject, form=form, posted=posted, methods=METHODS, **extra
        )
        self.screen.put("composer", html)

    async def open(self, server: str, method: str, name: str = "", **extra: Any) -> None:
        if method.startswith("tasks/"):
            name = name or self._newest_task(server)
        subject = await self._subject(Posted(server=server, method=method, name=name))
        self._show(subject, SchemaForm(subject.schema, {}), Posted(follow="1"), **extra)

    async def pick(self, posted: Posted) -> None:
        name = posted.text("name")
        await self.open(posted.text("server"), posted.text("method"), name, focus=bool(name))
        latest = self.bench.latest
        if name and latest and latest.label.endswith("/list"):
            self.screen.dismissed = latest  # It has done its job, and the rail has it too.

    async def reshape(self, posted: Posted) -> None:
        subject = await self._current(posted)
        self._show(subject, SchemaForm(subject.schema, posted), posted)

    async def respell(self, posted: Posted) -> None:
        """Switch between fields and one JSON editor, keeping the value."""
        before = Posted(posted, as_json="" if posted.get("as_json") else "1")
        subject = await self._current(before)
        old = SchemaForm(subject.schema, before)
        if old.unreadable:
            self._show(subject, old, before)
            return
        switch = {"as_json": posted.get("as_json")}
        new = SchemaForm(subject.schema, switch, initial=old.value)
        if new.value != old.value:
            self._show(subject, old, before)
            raise Refused("The fields can’t hold all of this JSON, so it stays as JSON.")
        self._show(subject, new, posted)

    async def _request(self, posted: Posted, *, checked: bool) -> Request | None:
        """The request that the form holds, or None after showing what is wrong with it."""
        subject = await self._current(posted)
        form = SchemaForm(subject.schema, posted)
        violations = form.violations() if checked and not form.unreadable else []
        if form.unreadable or violations:
            self._show(subject, form, posted, violations=violations)
            return None
        if self._complaining:
            self._show(subject, form, posted)
        self.screen.server, self.screen.subject = subject.server, subject
        return Request(
            subject.server,
            subject.method,
            subject.params(form.value),
            tool=subject.definition if subject.method == "tools/call" else None,
            follow=bool(posted.get("follow")),
            use_cache=bool(posted.get("cache")),
        )

    async def send(self, posted: Posted) -> None:
        if request := await self._request(posted, checked=not posted.get("force")):
            self.bench.request(request)
            if posted.get("welcome"):
                await self.open(request.server, request.method)

    async def suggest(self, posted: Posted) -> None:
        subject, wanted = await self._current(posted), posted.text("field")
        values = SchemaForm(subject.schema, posted).value
        if not subject.ref or not isinstance(values, dict):
            raise Refused(STALE)
        params = {"ref": subject.ref, "argument": {"name": wanted, "value": values.pop(wanted, "")}}
        if values:
            params["context"] = {"arguments": values}
        self.bench.request(Request(subject.server, "completion/complete", params))

    def open_editor(
        self, server: str, editor: Editor, seq: int = 0, broken: Mistake | None = None, **extra: Any
    ) -> None:
        self.screen.server, self.screen.subject = server, None
        if not broken:
            self._unbroken = None
        html = render(
            "editor",
            server=server,
            editor=editor,
            seq=seq,
            http=self._over_http(server),
            mistakes=MISTAKES.values(),
            broken=broken,
            **extra,
        )
        self.screen.put("composer", html)

    def _over_http(self, server: str) -> bool:
        return isinstance(self.bench.host.clients[server].server, HttpServer)

    async def raw(self, posted: Posted) -> None:
        if request := await self._request(posted, checked=False):
            self._form = posted
            self.open_editor(request.server, Editor.holding(self.bench.host.draft(request)))

    async def form(self, posted: Posted) -> None:
        if self._form.get("server") == posted.get("server"):
            await self.reshape(self._form)
        else:
            await self.open(posted.text("server"), "tools/list")

    async def leave_editor(self, server: str) -> None:
        """An editor is laid out for one transport, and can't be kept when that changes."""
        if self.screen.subject is None:
            await self.form(Posted(server=server))

    async def edit(self, posted: Posted) -> None:
        seq = posted.number("seq")
        message = self.screen.request_at(seq)
        if message is None:
            raise Refused(STALE)
        server = self.server_in(Posted(server=message.server))
        self.open_editor(server, Editor.holding(RawRequest.of(message)), message.seq, focus=True)

    async def spoil(self, posted: Posted) -> None:
        mistake, editor = MISTAKES.get(posted.text("mistake")), Editor.posted(posted)
        if mistake is None:
            raise Refused(STALE)
        spoilt = Editor.holding(mistake.apply(editor.request()))
        self._unbroken = self._unbroken or editor
        self.open_editor(self.server_in(posted), spoilt, broken=mistake)

    async def mend(self, posted: Posted) -> None:
        self.open_editor(self.server_in(posted), self._unbroken or Editor.posted(posted))

    async def send_raw(self, posted: Posted) -> None:
        server, editor = self.server_in(posted), Editor.posted(posted)
        raw = editor.request()
        # A text box can't hold a carriage return or a stray byte. Unedited, they go as they were.
        original = self.screen.request_at(posted.number("seq"))
        if original and editor.body == as_a_text_box_holds(original.text):
            raw = replace(raw, body=original.raw)
        if self._over_http(server):
            check_http(raw)
        self.bench.send_raw(server, raw)

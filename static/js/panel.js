// The panel's end of its socket. htmx sends the forms and swaps in what comes back; this adds what
// markup can't say: catching up after a lost connection, buttons that aren't submits, and focus.

import { bind, mark, selectable } from "./rows.js";
import { trouble } from "./site.js";

const LOST = "The connection to Wirelab was lost; your trace is safe, and this page keeps trying to reconnect.";
const $ = (id) => document.getElementById(id);
const narrow = matchMedia("(max-width: 68rem)");
const sockets = new WeakMap();

htmx.config.wsReconnectDelay = (tries) => Math.min(250 * 2 ** tries, 4000) * (0.5 + Math.random());

// Checked here because the site hangs up on a larger one, often before it can say why.
function fits(text) {
  const small = new Blob([text]).size <= 4 * 1024 * 1024;
  if (!small) trouble("That is larger than the 4 MB that the panel accepts, so nothing was sent.");
  return small;
}

function send(message) {
  // htmx would queue it, and a call that goes out minutes after its click is a bad surprise.
  const socket = sockets.get($("panel"));
  const text = JSON.stringify(message);
  if (!socket) trouble(LOST);
  else if (fits(text)) socket.send(text);
}

function act(control) {
  const values = control.form ? htmx.values(control.form) : {};
  send({ ...values, ...control.dataset });
}

function begin(panel) {
  selectable($("rows"), (row) => send({ do: "inspect", seq: row.dataset.row }));
  const address = new URL(location);
  if (panel.dataset.key) address.searchParams.set("trace", panel.dataset.key);
  history.replaceState(null, "", address);
  // Follow the newest arrow, unless the learner has scrolled back to read an older one.
  const pane = $("diagram");
  let following = true;
  let lastTop = 0;
  pane.addEventListener("scroll", () => {
    const atEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40;
    following = atEnd || (following && pane.scrollTop >= lastTop);
    lastTop = pane.scrollTop;
  });
  panel.addEventListener("submit", () => (following = true));
  new ResizeObserver(() => {
    if (following) pane.scrollTop = pane.scrollHeight;
    requestAnimationFrame(() => bind($("rows")));
  }).observe($("rows"));
}

function onPanel(type, listener) {
  document.addEventListener(type, (event) => event.target.closest?.("#panel") && listener(event));
}

onPanel("htmx:wsOpen", ({ target: panel, detail }) => {
  sockets.set(panel, detail.socketWrapper);
  trouble("");
  const returning = Boolean($("composer").children.length);
  if (!returning) begin(panel);
  send({
    ...(returning ? {} : Object.fromEntries(new URLSearchParams(panel.dataset.query))),
    do: "hello",
    returning: returning ? "1" : "",
    after: $("rows").lastElementChild?.dataset.row ?? "0",
    asks: [...$("asks").children].map((ask) => ask.dataset.ask),
  });
});

onPanel("htmx:wsClose", ({ target: panel, detail: { event, socketWrapper } }) => {
  sockets.delete(panel);
  trouble(event.code >= 4000 ? event.reason : LOST);
  // htmx retries only after some codes. A proxy may give others.
  if (event.code < 4000 && ![1006, 1011, 1012, 1013].includes(event.code)) {
    setTimeout(socketWrapper.reconnect, 3000);
  }
});

onPanel("htmx:wsConfigSend", (event) => {
  if (sockets.has($("panel"))) return;
  event.preventDefault();
  trouble(LOST);
});

onPanel("htmx:wsBeforeSend", (event) => fits(event.detail.message) || event.preventDefault());

// Searching the whole panel would mean searching every row of the diagram, for every message.
function outsideTheTrace(selector) {
  for (const part of $("panel").children) {
    const found = !part.matches(".scope") && part.querySelector(selector);
    if (found) return found;
  }
}

let focused = null;
onPanel("htmx:wsBeforeMessage", () => (focused = document.activeElement));
onPanel("htmx:wsAfterMessage", () => {
  const selected = $("inspector").firstElementChild?.dataset.seq;
  mark($("rows"), selected && $(`row-${selected}`));
  const wanted = outsideTheTrace("[data-focus]");
  const news = outsideTheTrace("[data-news]");
  wanted?.removeAttribute("data-focus");
  news?.removeAttribute("data-news");
  if (wanted?.closest("#composer")) $("composer").scrollIntoView({ block: "nearest" });
  if (wanted) wanted.focus();
  else if (!focused.isConnected) ($(focused.id) ?? $("send"))?.focus({ preventScroll: true });
  if (news) requestAnimationFrame(() => news.scrollIntoView({ block: "nearest" }));
});

// The second half of a double click would send again, or answer a question that has only just
// appeared under the pointer. A key that is held down would do the same.
function once(type, isRepeat) {
  const drop = (event) => {
    if (!event.target.closest?.("#panel") || !isRepeat(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener(type, drop, { capture: true });
}
once("click", ({ detail, target }) => detail > 1 && target.closest("button:not([data-edit^=add])"));
once("keydown", ({ repeat, key, target, ctrlKey, metaKey }) => {
  return repeat && key === "Enter" && (ctrlKey || metaKey || !target.matches("textarea"));
});

onPanel("submit", (event) => {
  event.preventDefault();
  event.target.closest("[popover]")?.hidePopover();
});
onPanel("click", ({ target }) => {
  const button = target.closest("button[data-do]");
  if (button) act(button);
  if (button || target.closest("a")) target.closest("[popover]")?.hidePopover();
  const field = target.closest("[data-fill]") && $(target.closest("[data-fill]").dataset.fill);
  if (field) {
    field.value = target.closest("[data-fill]").value;
    field.focus();
  }
  if (button?.dataset.do === "inspect" && narrow.matches) $("inspector").scrollIntoView();
});
onPanel("change", ({ target }) => target.dataset.do && act(target));

onPanel("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

// A one-line box would silently drop the line breaks of pasted text.
onPanel("paste", (event) => {
  const line = event.target;
  const text = event.clipboardData.getData("text");
  if (!line.matches(".field input[type=text]") || !text.trim().includes("\n")) return;
  event.preventDefault();
  const box = document.createElement("textarea");
  for (const { name, value } of line.attributes) box.setAttribute(name, value);
  box.rows = 4;
  box.value = line.value.slice(0, line.selectionStart) + text + line.value.slice(line.selectionEnd);
  line.replaceWith(box);
  box.focus();
});

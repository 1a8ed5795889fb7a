// The panel's end of its socket. htmx sends the forms and swaps in what comes back; this adds what
// markup can't say: catching up after a lost connection, buttons that aren't submits, and focus.

import { bind, mark, selectable } from "./rows.js";
import { keepConnected, trouble } from "./site.js";

const LOST = "The connection to Wirelab was lost; your trace is safe, and this page keeps trying to reconnect.";
const $ = (id) => document.getElementById(id);
const narrow = matchMedia("(width < 48rem)");
const panel = $("panel");
const on = (type, listener) => panel.addEventListener(type, listener);
let socket = null;

keepConnected(panel, LOST);

// Checked here because the site hangs up on a larger one, often before it can say why.
function fits(text) {
  const small = new Blob([text]).size <= 4 * 1024 * 1024;
  if (!small) trouble("That is larger than the 4 MB that the panel accepts, so nothing was sent.");
  return small;
}

function send(message) {
  const text = JSON.stringify(message);
  if (!socket) trouble(LOST);
  else if (fits(text)) socket.send(text);
}

function act(control) {
  const values = control.form ? htmx.values(control.form) : {};
  send({ ...values, ...control.dataset });
}

function begin() {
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
  on("submit", () => (following = true));
  new ResizeObserver(() => {
    if (following) pane.scrollTop = pane.scrollHeight;
    requestAnimationFrame(() => bind($("rows")));
  }).observe($("rows"));
}

on("htmx:wsOpen", ({ detail }) => {
  socket = detail.socketWrapper;
  const returning = Boolean($("composer").children.length);
  if (!returning) begin();
  send({
    ...(returning ? {} : Object.fromEntries(new URLSearchParams(panel.dataset.query))),
    do: "hello",
    returning: returning ? "1" : "",
    after: $("rows").lastElementChild?.dataset.row ?? "0",
    asks: [...$("asks").children].map((ask) => ask.dataset.ask),
  });
});

on("htmx:wsClose", () => (socket = null));

on("htmx:wsConfigSend", (event) => {
  if (socket) return;
  event.preventDefault();
  trouble(LOST);
});

on("htmx:wsBeforeSend", (event) => fits(event.detail.message) || event.preventDefault());

// Searching the whole panel would mean searching every row of the diagram, for every message.
function outsideTheTrace(selector) {
  for (const part of panel.children) {
    const found = !part.matches(".scope") && part.querySelector(selector);
    if (found) return found;
  }
}

// On a narrow screen, an arrow that a button names opens far below that button.
let sought = null;
function seek() {
  if (!sought || $("inspector").firstElementChild?.dataset.seq !== sought) return;
  sought = null;
  $("inspector").focus({ preventScroll: true });
  $("inspector").scrollIntoView();
}

// If the news has scrolled a keyboard's button out of sight, it takes the focus too.
function show(news) {
  news.scrollIntoView({ block: "nearest" });
  const button = document.activeElement;
  if (!button.matches("button:focus-visible")) return;
  const { x, y, width, height } = button.getBoundingClientRect();
  if (!button.contains(document.elementFromPoint(x + width / 2, y + height / 2))) news.focus({ preventScroll: true });
}

let focused;
on("htmx:wsBeforeMessage", () => (focused = document.activeElement));
on("htmx:wsAfterMessage", () => {
  const selected = $("inspector").firstElementChild?.dataset.seq;
  mark($("rows"), selected && $(`row-${selected}`));
  const wanted = outsideTheTrace("[data-focus]");
  const news = outsideTheTrace("[data-news]");
  wanted?.removeAttribute("data-focus");
  news?.removeAttribute("data-news");
  if (wanted?.closest("#composer")) $("composer").scrollIntoView({ block: "nearest" });
  if (wanted) wanted.focus();
  else if (!focused.isConnected && document.activeElement === document.body) {
    const heir = $("proceed") ?? outsideTheTrace("#mission-scene:not(:empty)") ?? $("send");
    heir?.focus({ preventScroll: true });
    if (heir?.matches(":focus-visible")) heir.scrollIntoView({ block: "nearest" });
  }
  if (news) requestAnimationFrame(() => show(news));
  seek();
  // A new trace fetches these only once it has a server that may ask for a token.
  if ($("servers").querySelector(".guarded")) $("stepper-styles").disabled = false;
});

// The second half of a double click would send again, or answer a question that has only just
// appeared under the pointer. A key that is held down would do the same.
function once(type, isRepeat) {
  const drop = (event) => {
    if (!isRepeat(event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  panel.addEventListener(type, drop, { capture: true });
}
once("click", ({ detail, target }) => detail > 1 && target.closest("button:not([data-edit^=add])"));
once("keydown", ({ repeat, key, target, ctrlKey, metaKey }) => {
  return repeat && key === "Enter" && (ctrlKey || metaKey || !target.matches("textarea"));
});

on("submit", (event) => {
  event.preventDefault();
  event.target.closest("[popover]")?.hidePopover();
});
on("click", ({ target }) => {
  const button = target.closest("button[data-do]");
  if (button) act(button);
  if (button || target.closest("a")) target.closest("[popover]")?.hidePopover();
  const field = target.closest("[data-fill]") && $(target.closest("[data-fill]").dataset.fill);
  if (field) {
    field.value = target.closest("[data-fill]").value;
    field.focus();
  }
  if (button?.dataset.do === "inspect" && narrow.matches) {
    sought = button.dataset.seq;
    seek();
  }
});
on("change", ({ target }) => target.dataset.do && act(target));

on("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

// A one-line box would silently drop the line breaks of pasted text.
on("paste", (event) => {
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

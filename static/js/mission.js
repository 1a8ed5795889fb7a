// What a mission adds to the panel: a new round, life inside a lesson's layer, a Base64 encoder.

const $ = (id) => document.getElementById(id);
const layer = frameElement?.closest("dialog");
let round = "";
let hinted = false;

document.addEventListener("htmx:wsAfterMessage", () => {
  // After a reset, here or in another tab, even the editor's token belongs to the old round.
  const now = $("mission-round").textContent;
  if (round && now !== round) location.reload();
  round = now;

  const body = document.querySelector(".brief-body");
  const current = body.querySelector("[aria-current]:not([data-seen])");
  if (current) {
    current.dataset.seen = "";
    // Until the learner has met a check, it is the goal that they need to see.
    const below = current.getBoundingClientRect().bottom - body.getBoundingClientRect().bottom;
    if (below > 0 && body.querySelector(".met, .broken")) body.scrollTop += below + 8;
  }
  if (hinted && $("last-hint")?.matches(":not([data-seen])")) {
    hinted = false;
    $("last-hint").focus();
  }
  if ($("last-hint")) $("last-hint").dataset.seen = "";
});

// Before the panel's own listener, which would scroll from an ending or the solution to an outcome.
let ended = -Infinity;
document.addEventListener("htmx:wsAfterMessage", () => {
  if (document.querySelector(".ending[data-news]")) ended = performance.now();
  if (performance.now() - ended < 1000 || document.querySelector(".solution")) {
    document.querySelector("#outcome [data-news]")?.removeAttribute("data-news");
  }
}, { capture: true });

document.addEventListener("click", ({ target }) => {
  hinted ||= target.id === "hint";
  if (target.closest("[data-close]")) layer?.close();
  // A link followed inside the layer would leave a whole site in the frame.
  const link = target.closest("a[href]:not([download], [href^='#'])");
  if (layer && link) link.target = "_blank";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector(":popover-open, dialog[open]")) layer?.close();
});

$("plain")?.addEventListener("input", ({ target: { value } }) => {
  $("encoded").textContent = btoa(Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join(""));
  $("encoded").parentElement.hidden = !value;
});

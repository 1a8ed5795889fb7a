// Search from any page: `/` opens it, results follow the typing, and ↑ and ↓ move among them.

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
const MOVES = { ArrowDown: 1, ArrowUp: -1 };

function addDialog() {
  const dialog = document.querySelector(".masthead template").content.firstElementChild.cloneNode(true);
  document.body.append(dialog);
  htmx.process(dialog);
  dialog.addEventListener("click", ({ target }) => {
    // A result may be further down this very page.
    if (target === dialog || target.closest("a, [data-close]")) dialog.close();
  });
  return dialog;
}

function open(event) {
  event.preventDefault();
  const finder = document.querySelector(".finder") ?? addDialog();
  if (finder.matches("dialog:not([open])")) finder.showModal();
  finder.querySelector("input").focus();
  finder.querySelector("input").select();
}

function steer(finder, event) {
  const stops = [...finder.querySelectorAll("input, .found a")];
  if (event.key in MOVES) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + MOVES[event.key]]?.focus();
  } else if (event.key === "Escape") {
    finder.close?.(); // A search box would take the first press to empty itself.
  } else if (event.target.matches("a") && /^(.|Backspace)$/u.test(event.key)) {
    stops[0].focus();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.metaKey) return;
  // Some keyboards type `/` with AltGr, which is reported as both of these.
  if (event.ctrlKey !== event.altKey) return;
  const finder = event.target.closest(".finder");
  // Focus stays in a dialog that has just been closed until the next frame.
  const typing = event.target.closest(TYPING) && !finder?.matches("dialog:not([open])");
  if (event.key === "/" && !typing) open(event);
  else if (finder) steer(finder, event);
});

document.querySelector(".find").addEventListener("click", (event) => {
  if (!(event.ctrlKey || event.metaKey || event.shiftKey)) open(event);
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (!target.matches(".found")) return;
  const finder = target.closest(".finder");
  target.scrollTop = 0;
  // A quick ↓ may have landed on a result that has just been replaced.
  if (document.activeElement === document.body) (target.querySelector("a") ?? finder.querySelector("input")).focus();
  finder.querySelector("[role=status]").textContent = target.querySelector(".found-count").textContent;
  // On the page of its own, Back should return to these results.
  if (!finder.matches("dialog")) history.replaceState(null, "", `?${new URLSearchParams(new FormData(finder.querySelector("form")))}`);
});

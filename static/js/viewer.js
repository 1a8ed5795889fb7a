// Stepping through a stored trace without leaving the page.

import { mark, selectable } from "./rows.js";

const list = document.getElementById("rows");
const select = selectable(list, (row) => {
  history.replaceState(null, "", row.href);
  htmx.trigger("#inspector", "htmx:abort");
  htmx.ajax("GET", row.href, { source: "#inspector", target: "#inspector" }).catch(() => {});
});

for (const row of list.children) row.tabIndex = -1;
const current = list.querySelector("[aria-current]");
mark(list, current);
if (current) list.parentElement.scrollTop = current.offsetTop - list.parentElement.clientHeight / 2;

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-step]");
  // A long trace comes in pages. An arrow on another page is an ordinary link.
  const row = link && document.getElementById(`row-${link.dataset.step}`);
  if (!row) return;
  event.preventDefault();
  select(row);
  if (link.id) link.focus({ preventScroll: true });
});

// htmx gives the focus back by id, but there is no "Next" after the last arrow.
document.getElementById("inspector").addEventListener("htmx:afterSwap", () => {
  if (document.activeElement === document.body) list.querySelector("[aria-current]").focus({ preventScroll: true });
});

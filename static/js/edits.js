// When a saved file updates this page, keep the reader's place in it.

import { keepConnected } from "./site.js";

const LOST = "Wirelab has stopped answering; this page will catch up when it is running again.";
const FOLDS = "main details";

keepConnected(document.querySelector("[ws-connect]"), LOST);

let place = null;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt.id !== "edited") return;
  const open = [...document.querySelectorAll(`${FOLDS}[open]`)];
  place = { top: scrollY, open: new Set(open.map(nameOf)) };
});

function nameOf(fold) {
  return `${fold.closest("[id]").id} ${fold.querySelector("summary")?.textContent}`;
}

document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const edition = detail.target.dataset.edition;
  if (edition && edition === detail.fragment.querySelector("[data-edition]").dataset.edition) {
    detail.shouldSwap = false;
  }
});

document.addEventListener("htmx:afterSwap", () => {
  if (!place) return;
  for (const fold of document.querySelectorAll(FOLDS)) fold.open ||= place.open.has(nameOf(fold));
  scrollTo({ top: place.top });
  place = null;
});

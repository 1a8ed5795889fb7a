// A glossary term shows its definition on hover, focus or tap. Without this, it is a link.

const MARGIN = 12;
const card = document.querySelector(".definition");
let shown = null;
let timer = 0;
let touched = false;

function show(term) {
  hide();
  shown = term;
  card.querySelector("strong").textContent = term.dataset.term;
  card.querySelector("span").textContent = term.ariaDescription;
  card.querySelector("a").href = term.href;
  card.hidden = false;
  const line = term.getClientRects()[0];
  const fits = line.bottom + card.offsetHeight + MARGIN < innerHeight;
  card.style.left = `clamp(${MARGIN}px, ${scrollX + line.left - MARGIN}px, 100% - ${card.offsetWidth + MARGIN}px)`;
  card.style.top = `${scrollY + (fits ? line.bottom + 6 : line.top - card.offsetHeight - 6)}px`;
}

function hide() {
  clearTimeout(timer);
  card.hidden = true;
  shown = null;
}

// The card takes the place of the browser's own tooltip.
function takeTitles() {
  for (const term of document.querySelectorAll(".term[title]")) {
    term.ariaDescription = term.title;
    term.removeAttribute("title");
  }
}

takeTitles();
document.addEventListener("htmx:load", takeTitles);

document.addEventListener("pointerover", ({ target, pointerType }) => {
  if (pointerType === "touch") return;
  const term = target.closest(".term");
  clearTimeout(timer);
  // The waits let a pointer pass over a term, and cross from it to the card.
  if (term) timer = setTimeout(show, 180, term);
  else if (shown && !card.contains(target) && !shown.matches(":focus-visible")) timer = setTimeout(hide, 220);
});
document.addEventListener("pointerdown", ({ target, pointerType }) => {
  touched = pointerType === "touch";
  if (target !== shown && !card.contains(target)) hide();
});
document.addEventListener("click", (event) => {
  if (!touched || !event.target.matches(".term") || event.target === shown) return;
  event.preventDefault();
  show(event.target);
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".term:focus-visible")) show(target);
  else if (target !== shown && !card.contains(target)) hide();
});
document.addEventListener("keydown", ({ key }) => {
  touched = false;
  if (key === "Escape") hide();
});

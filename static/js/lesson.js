// Reading a lesson: ← and → turn the page, the table of contents follows the scroll, and the
// browser keeps a bookmark for the home page.

const TURNS = { ArrowLeft: "prev", ArrowRight: "next" };

function scrollsSideways(element) {
  for (let box = element; box; box = box.parentElement) {
    if (box.scrollWidth > box.clientWidth && /auto|scroll/.test(getComputedStyle(box).overflowX)) return true;
  }
  const page = document.documentElement;
  return page.scrollWidth > page.clientWidth || visualViewport.scale > 1;
}

// A click in a block that takes no focus still sends it the arrow keys.
let clicked = null;
document.addEventListener("pointerdown", ({ target }) => (clicked = target));

document.addEventListener("keydown", (event) => {
  const link = document.querySelector(`.pager [rel="${TURNS[event.key]}"]`);
  if (!link || event.defaultPrevented || event.repeat) return;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const place = event.target === document.body ? clicked : event.target;
  // Leaving from within a question would lose a half-made answer.
  if (place?.closest("input, textarea, select, [contenteditable], dialog, #quiz-card fieldset")) return;
  if (!scrollsSideways(place)) link.click();
});

function followScroll() {
  const links = [...document.querySelectorAll(".toc a")];
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const line = atEnd ? innerHeight : innerHeight / 4;
  const top = (link) => document.getElementById(link.getAttribute("href").slice(1))?.getBoundingClientRect().top;
  const current = links.findLast((link) => top(link) < line);
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
}

function showPlace() {
  const sidebar = document.getElementById("sidebar");
  const lesson = sidebar.querySelector("[aria-current]");
  if (lesson.offsetTop > sidebar.clientHeight * 0.8) sidebar.scrollTop = lesson.offsetTop - sidebar.clientHeight / 2;
  followScroll();
}

// Once the reader is a screen down. Someone who was sent to one section is only looking it up.
function bookmark() {
  if (scrollY < innerHeight) return;
  removeEventListener("scroll", bookmark);
  document.cookie = `wirelab_reading=${location.pathname}; path=/; max-age=${400 * 86400}; samesite=lax`;
}

if (location.pathname.startsWith("/lessons/") && !location.hash) addEventListener("scroll", bookmark, { passive: true });
showPlace();
addEventListener("scroll", followScroll, { passive: true });
document.addEventListener("htmx:afterSettle", showPlace);

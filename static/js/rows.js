// A diagram's rows as one keyboard stop: ↑, ↓, Home and End move the selection.

const SHEAF = 50;
const stops = new WeakMap();

export function mark(list, row) {
  const old = stops.get(list);
  const stop = row ?? list.lastElementChild;
  if (old && old !== stop) old.tabIndex = -1;
  if (old !== row) old?.removeAttribute("aria-current");
  if (stop) stop.tabIndex = 0;
  row?.setAttribute("aria-current", "true");
  stops.set(list, stop);
}

// Older rows are bound into sheaves, which the browser skips while they are out of sight. So a new
// row costs the same however many came before it.
export function bind(list) {
  const loose = [];
  for (let row = list.lastElementChild; row?.matches(".row"); row = row.previousElementSibling) loose.unshift(row);
  if (loose.length < 2 * SHEAF || list.contains(document.activeElement)) return;
  const tops = loose.map((row) => row.offsetTop);
  for (let first = 0; first + 2 * SHEAF <= loose.length; first += SHEAF) {
    const sheaf = document.createElement("div");
    sheaf.className = "sheaf";
    sheaf.style.containIntrinsicHeight = `auto ${tops[first + SHEAF] - tops[first]}px`;
    loose[first].before(sheaf);
    sheaf.append(...loose.slice(first, first + SHEAF));
  }
}

export function selectable(list, onSelect) {
  const select = (row) => {
    if (!row) return;
    mark(list, row);
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
    onSelect(row);
  };
  list.addEventListener("click", (event) => {
    event.preventDefault();
    select(event.target.closest(".row"));
  });
  list.addEventListener("keydown", (event) => {
    const rows = [...list.querySelectorAll(".row")];
    const place = rows.indexOf(event.target);
    const moves = { ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: rows.length - 1 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    select(rows[moves[event.key]]);
  });
  return select;
}

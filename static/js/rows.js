// A diagram's rows as one keyboard stop: ↑, ↓, Home and End move the selection.

export function mark(list, row) {
  for (const old of list.querySelectorAll(':scope > [aria-current], :scope > [tabindex="0"]')) {
    old.removeAttribute("aria-current");
    old.tabIndex = -1;
  }
  row?.setAttribute("aria-current", "true");
  const stop = row ?? list.lastElementChild;
  if (stop) stop.tabIndex = 0;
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
    const moves = {
      ArrowUp: event.target.previousElementSibling,
      ArrowDown: event.target.nextElementSibling,
      Home: list.firstElementChild,
      End: list.lastElementChild,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    select(moves[event.key]);
  });
  return select;
}

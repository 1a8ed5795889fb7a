// The live grid, and the picker of a class's lessons.

import { keepConnected } from "./site.js";

const LOST = "Wirelab has stopped answering; the grid will catch up when it is running again.";

function watch(board) {
  const pulse = document.getElementById("pulse");
  const members = document.getElementById("members");
  keepConnected(board, LOST);

  board.addEventListener("htmx:wsOpen", ({ detail }) => {
    const rows = [...members.rows].map((row) => [row.id.split("-")[1], row.dataset.version]);
    detail.socketWrapper.send(JSON.stringify({ shape: board.dataset.shape, rows: Object.fromEntries(rows) }));
    pulse.textContent = "Live";
    pulse.classList.add("on");
  });
  board.addEventListener("htmx:wsClose", () => {
    pulse.textContent = "Not live";
    pulse.classList.remove("on");
  });
  // Open on the lessons that the class has reached.
  const places = [...members.querySelectorAll(".begun, .working, .stuck")].map((cell) => cell.offsetLeft);
  const middle = places.sort((a, b) => a - b)[places.length >> 1] ?? 0;
  const frame = members.closest(".grid-frame");
  frame.scrollLeft = middle - frame.clientWidth * 0.7;

  // Cells are not links, as a keyboard would have thousands to pass.
  members.addEventListener("click", ({ target }) => {
    if (!target.matches("td")) return;
    location.href = `${target.parentElement.querySelector("a").href}#lesson-${target.cellIndex - 1}`;
  });
}

function pick(picker) {
  const lessons = (within) => [...within.querySelectorAll("[name=lesson_ids]")];
  const tracks = [...picker.querySelectorAll("[data-track]")];

  function show() {
    for (const track of tracks) {
      const own = lessons(track.closest("fieldset"));
      track.checked = own.every((box) => box.checked);
      track.indeterminate = !track.checked && own.some((box) => box.checked);
    }
    const chosen = lessons(picker).filter((box) => box.checked);
    const minutes = chosen.reduce((sum, box) => sum + Number(box.dataset.minutes), 0);
    const time = minutes < 120 ? `${minutes} min` : `about ${Math.round(minutes / 60)} hours`;
    picker.querySelector("output").value = `${chosen.length} chosen · ${time}`;
  }

  picker.addEventListener("click", ({ target }) => {
    const set = (within, checked) => lessons(within).forEach((box) => (box.checked = checked));
    if (target.matches("[data-pick]")) set(picker, target.dataset.pick === "all");
    if (target.matches("[data-track]")) set(target.closest("fieldset"), target.checked);
    if (target.matches("input, button")) show();
  });
  for (const extra of picker.querySelectorAll("[hidden]")) extra.hidden = false;
  show();
}

document.querySelectorAll("#board").forEach(watch);
document.querySelectorAll(".picker").forEach(pick);

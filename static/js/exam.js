// Counts down, and saves an answer as it is made. The server keeps the real clock, and without this
// an answer is saved by whichever button leaves the question.

const WARNINGS = new Map([[600, "Ten minutes left."], [300, "Five minutes left."], [60, "One minute left."]]);
const RETRY_MS = 2000;

const clock = document.querySelector(".clock");
const sheet = document.getElementById("sheet");
const saved = document.getElementById("saved");

// By the wall clock, which unlike a timer goes on while a laptop sleeps.
const end = Date.now() + clock.dataset.seconds * 1000;
const ticking = setInterval(tick, 250);

function tick() {
  const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
  clock.firstElementChild.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  clock.classList.toggle("short", left <= 300);
  if (WARNINGS.has(left)) document.getElementById("announcer").textContent = WARNINGS.get(left);
  WARNINGS.delete(left);
  if (left) return;
  clearInterval(ticking);
  location.assign(clock.dataset.then);
}

let changed = false;
let saving = false;
let leaving = false;

function say(words, failed = false) {
  saved.textContent = words;
  saved.classList.toggle("failed", failed);
}

function markSeat({ answered, flagged }) {
  const seat = sheet.querySelector(".seat[aria-current]");
  seat.classList.toggle("answered", answered);
  seat.classList.toggle("flagged", flagged);
  seat.ariaLabel = `Question ${seat.value}${answered ? ", answered" : ""}${flagged ? ", flagged" : ""}`;
  document.getElementById("answered").textContent = sheet.querySelectorAll(".seats .answered").length;
}

async function send() {
  const body = new URLSearchParams([...new FormData(sheet), ["go", "nowhere"]]);
  // Whatever this page sends next is newer, even if it overtakes this request.
  sheet.elements.revision.value++;
  const response = await fetch(sheet.action, { method: "POST", body, keepalive: true });
  if (response.status >= 500) throw new Error(response.statusText);
  if (!response.ok) return say("Not saved; reload the page", true);
  // The server has something to say: the exam has ended, or the question or its answer has changed.
  if (response.redirected) return leaving || location.assign(response.url);
  markSeat(await response.json());
  if (!changed) say("Saved");
}

async function save() {
  changed = true;
  leaving = false;
  if (saving) return;
  saving = true;
  say("");
  while (changed && !leaving) {
    changed = false;
    try {
      await send();
    } catch {
      changed = true;
      say("Not saved yet; trying again", true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  saving = false;
}

tick();
sheet?.addEventListener("input", save);
sheet?.addEventListener("submit", () => (leaving = true));
// The back button can bring back a page whose answer and map are out of date.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

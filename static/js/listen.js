// Reads a lesson aloud with the browser's own voice, marking the passage that it has reached.

const speech = window.speechSynthesis;
const player = document.querySelector(".player");
const pause = player.querySelector("[data-pause]");

const BLOCKS = "h1, h2, h3, h4, h5, h6, p, li, dt, dd, tr, summary, figcaption, img[alt]";
const SKIPPED = "pre, .code, .live, .quiz, .quiz-heading, .mission-card, .hosting-stage, .description summary, svg";

/** What is left to say: sentences, each with the element to mark. */
let queue = [];
let utterance = null;

/** One on this device if there is one, so that the lesson is sent nowhere. */
function voice() {
  const rank = (each) => 4 * each.localService + 2 * each.default + (each.lang === navigator.language);
  const fitting = speech?.getVoices().filter((each) => each.lang.startsWith(document.documentElement.lang));
  return fitting?.sort((a, b) => rank(b) - rank(a))[0];
}

function ownWords(block) {
  if (block.matches("img")) return block.alt;
  if (block.matches("tr")) return [...block.cells].map((cell) => cell.textContent).join("; ");
  const copy = block.cloneNode(true);
  for (const inner of copy.querySelectorAll(`${BLOCKS}, ${SKIPPED}`)) inner.remove();
  return copy.textContent;
}

function sentences() {
  const blocks = document.querySelectorAll(`.lesson-head :is(h1, .lesson-summary), .reading :is(${BLOCKS})`);
  return [...blocks].flatMap((block) => {
    if (block.closest(SKIPPED) || block.matches("td *, th *")) return [];
    // Browsers cut a long utterance short, and a pause goes back to the start of one.
    const texts = ownWords(block).replace(/\s+/g, " ").trim().split(/(?<=[.?!]) (?=\p{Lu})/u);
    return texts.filter(Boolean).map((text) => ({ text, place: block.closest("figure") ?? block }));
  });
}

function mark(place) {
  const last = document.querySelector(".spoken");
  if (last === place) return;
  const box = last?.getBoundingClientRect();
  last?.classList.remove("spoken");
  place?.classList.add("spoken");
  // Someone who has scrolled away is left where they are.
  if (!box || (box.bottom > 0 && box.top < innerHeight)) place?.scrollIntoView({ block: "nearest" });
}

function speak() {
  // A deep dive is read only if the listener has opened it by now.
  while (queue.length && !queue[0].place.checkVisibility()) queue.shift();
  if (!queue.length) return stop();
  const current = (utterance = new SpeechSynthesisUtterance(queue[0].text));
  current.voice = voice();
  current.lang = current.voice.lang;
  current.onend = () => {
    if (current !== utterance) return;
    queue.shift();
    speak();
  };
  current.onerror = () => current === utterance && hold();
  pause.textContent = "Pause";
  mark(queue[0].place);
  speech.speak(current);
}

// Not `speech.pause()`, from which some browsers never resume.
function hold() {
  utterance = null;
  speech.cancel();
  pause.textContent = "Resume";
}

function stop() {
  hold();
  mark(null);
  if (player.contains(document.activeElement)) document.querySelector(".listen").focus({ preventScroll: true });
  player.hidden = true;
}

function start() {
  hold();
  queue = sentences();
  player.hidden = false;
  pause.focus();
  speak();
}

function offer() {
  document.querySelector(".listen").hidden = !voice();
}

if (speech) {
  offer();
  speech.addEventListener("voiceschanged", offer);
  document.addEventListener("htmx:load", offer);
  addEventListener("pagehide", stop);
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".listen")) start();
    else if (target === pause) (utterance ? hold : speak)();
    else if (target.matches(".player [data-stop]")) stop();
  });
}

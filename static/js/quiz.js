// Makes the quiz smoother. It works without this, a page at a time, and is graded on the server.

const card = () => document.getElementById("quiz-card");

function move(button) {
  const step = button.closest("li");
  const steps = step.parentElement.children;
  // The neighbour moves rather than the step, which would lose the focus.
  if (button.matches(".up") && step.previousElementSibling) step.after(step.previousElementSibling);
  if (button.matches(".down") && step.nextElementSibling) step.before(step.nextElementSibling);
  const name = step.querySelector(".option-text").textContent;
  const place = [...steps].indexOf(step) + 1;
  document.getElementById("announcer").textContent = `${name}: now ${place} of ${steps.length}.`;
  step.dispatchEvent(new Event("input", { bubbles: true }));
}

function show(link) {
  const swap = { source: link, target: card(), swap: "outerHTML", selectOOB: "#sidebar" };
  // site.js tells the learner of any failure.
  htmx.ajax("GET", link.closest("form").action + link.search, swap).catch(() => {});
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("#quiz-card :is(.move, [data-quiz])");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  (control.matches(".move") ? move : show)(control);
});

// What was said about the last answer no longer describes the form once the learner changes it.
document.addEventListener("input", ({ target }) => {
  if (card().contains(target)) target.removeAttribute("aria-invalid");
});

// Focus goes to the news, a verdict or a new question, which has a screen reader say it.
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target !== card() || detail.requestConfig.elt.id === "edited") return;
  const news = target.querySelector("[data-focus]");
  news.focus({ preventScroll: true });
  const whole = news.matches(".verdict") ? target.querySelector(".actions") : target;
  whole.scrollIntoView({ block: "nearest" });
  news.scrollIntoView({ block: "nearest" });
});

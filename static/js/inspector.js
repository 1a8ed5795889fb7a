// Selecting a field or a header shows its explanation, which the server put in its title. A block's
// names are one keyboard stop, in which ↑ and ↓ move.

const namesBeside = (name) => [...name.closest("pre").querySelectorAll("[title][tabindex]")];

document.addEventListener("keydown", (event) => {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!move || !event.target.matches("pre [title]")) return;
  event.preventDefault();
  const names = namesBeside(event.target);
  names[names.indexOf(event.target) + move]?.focus();
});

document.addEventListener("focusin", ({ target }) => {
  const line = target.matches("pre [title]") && target.closest(".inspection")?.querySelector(".explanation");
  if (!line) return;
  for (const name of namesBeside(target)) name.tabIndex = name === target ? 0 : -1;
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const sentence = target.title.split("`").map((part, n) => (n % 2 ? element("code", part) : part));
  line.replaceChildren(element("b", target.textContent.replaceAll('"', "")), " ", ...sentence);
  if (target.matches(":focus-visible")) line.append(" (↑ and ↓ for the others.)");
  line.classList.add("given");
});

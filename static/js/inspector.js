// Selecting a field or a header shows its explanation, which the server put in its title.

document.addEventListener("focusin", ({ target }) => {
  const line = target.matches("pre [title]") && target.closest(".inspection")?.querySelector(".explanation");
  if (!line) return;
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const sentence = target.title.split("`").map((part, n) => (n % 2 ? element("code", part) : part));
  line.replaceChildren(element("b", target.textContent.replaceAll('"', "")), " ", ...sentence);
  line.classList.add("given");
});

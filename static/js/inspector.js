// Selecting a field or a header shows its explanation, which the server put in its title.

document.addEventListener("focusin", ({ target }) => {
  const line = target.matches("pre [title]") && target.closest(".inspection")?.querySelector(".explanation");
  if (!line) return;
  const name = document.createElement("code");
  name.textContent = target.textContent.replaceAll('"', "");
  line.replaceChildren(name, " ", target.title);
  line.classList.add("given");
});

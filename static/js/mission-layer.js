// Opens a mission over its lesson. The panel is loaded only now, in a frame of its own.

const layer = document.getElementById("mission-layer");

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-mission]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const frame = document.createElement("iframe");
  frame.title = link.dataset.mission;
  frame.src = `${link.href}?layer`;
  frame.addEventListener("load", () => frame.contentWindow.focus());
  layer.append(frame);
  layer.showModal();
});

// The lesson's own keys would turn the page from under the mission.
layer.addEventListener("keydown", (event) => event.stopPropagation());

layer.addEventListener("close", () => {
  layer.querySelector("iframe").remove();
  htmx.trigger(document.body, "mission-closed");
});

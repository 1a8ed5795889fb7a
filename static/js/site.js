// What every page needs: copy buttons, and one clear sentence when the site can't be reached.

const UNREACHABLE = "Wirelab isn’t answering; check that it is still running, then try again.";

export function trouble(sentence) {
  document.getElementById("trouble").textContent = sentence;
}

function addCopyButtons(root) {
  for (const block of [root, ...root.querySelectorAll("div.code")]) {
    if (!block.matches("div.code:not(:has(> .copy))")) continue;
    const button = document.createElement("button");
    button.type = "button";
    button.className = "button small copy";
    button.textContent = "Copy";
    block.append(button);
    // A block that scrolls sideways must be reachable by keyboard.
    if (!block.matches(".wrap")) block.querySelector("pre").tabIndex = 0;
  }
}

async function copy(button) {
  const source = button.parentElement.querySelector("pre");
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers offer no clipboard over plain HTTP, which is how a classroom network serves us.
    getSelection().selectAllChildren(source);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

addCopyButtons(document.body);
document.addEventListener("htmx:load", (event) => addCopyButtons(event.target));
document.addEventListener("click", (event) => {
  if (event.target.matches(".copy")) copy(event.target);
});

document.addEventListener("htmx:beforeRequest", () => trouble(""));
document.addEventListener("htmx:sendError", () => trouble(UNREACHABLE));
document.addEventListener("htmx:timeout", () => trouble(UNREACHABLE));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const spoken = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  trouble(spoken ? xhr.responseText : `That didn’t work (status ${xhr.status}); reload the page and try again.`);
});

// What every page needs: copy buttons, and what to do when the site can't be reached.

const UNREACHABLE = "Wirelab isn’t answering; check that it is still running, then try again.";

export function trouble(sentence) {
  document.getElementById("trouble").textContent = sentence;
}

// Makes up for what htmx's socket extension does otherwise than we need.
export function keepConnected(element, lost) {
  const on = (type, listener) => element.addEventListener(`htmx:ws${type}`, listener);
  // Its own count starts again at each opening, though a busy site opens and then hangs up.
  let tries = 0;
  htmx.config.wsReconnectDelay = () => Math.min(250 * 2 ** tries++, 4000) * (0.5 + Math.random());
  on("Open", ({ detail }) => {
    // A call that goes out minutes after its click is a bad surprise.
    detail.socketWrapper.queue.length = 0;
    trouble("");
  });
  on("Close", ({ detail: { event, socketWrapper } }) => {
    if (event.code >= 4000) return trouble(event.reason);
    if (event.code !== 1001) trouble(lost); // Which a browser gives as it leaves the page.
    // It retries only after these codes. A proxy may give others.
    if (![1006, 1011, 1012, 1013].includes(event.code)) setTimeout(socketWrapper.reconnect, 3000);
  });
  // It restores the focus only after an HTTP swap.
  let focused;
  on("BeforeMessage", () => (focused = document.activeElement));
  on("AfterMessage", () => {
    tries = 0;
    if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  });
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

"""A visitor who has only a keyboard, and who must be able to see where they are."""

from playwright.sync_api import expect

#: Each of these ends a swap. The page's own listeners have run by the time of the next task.
_WATCH = """
let held = false;
document.addEventListener("focusin", () => (held = true));
for (const type of ["htmx:afterSettle", "htmx:wsAfterMessage"]) {
  document.addEventListener(type, () => setTimeout(() => {
    if (held && document.activeElement === document.body) focusLost(`${type} at ${location}`);
  }));
}
"""

#: What keeps the focused element from being seen, if anything does.
_UNSEEN = """() => {
  let here = document.activeElement;
  while (here.contentDocument) here = here.contentDocument.activeElement;
  const page = here.ownerDocument, name = here.outerHTML.slice(0, 120);
  if (here === page.body) return "Nothing has the focus.";
  const ringed = (each) => each && getComputedStyle(each).outlineStyle !== "none";
  if (!ringed(here) && !ringed(here.closest(".option"))) return `No ring: ${name}`;
  const shows = (box) => [0.05, 0.5, 0.95].some((down) => [0.05, 0.5].some((across) => {
    const top = page.elementFromPoint(box.x + box.width * across, box.y + box.height * down);
    return here.contains(top);
  }));
  return [...here.getClientRects()].some(shows) ? "" : `Out of sight: ${name}`;
}"""

_WAY_TO = """(goal) => {
  const here = goal.ownerDocument.activeElement;
  if (here === goal && goal.ownerDocument.hasFocus()) return "";
  const behind = here.compareDocumentPosition(goal) & Node.DOCUMENT_POSITION_PRECEDING;
  return behind ? "Shift+Tab" : "Tab";
}"""


class Keyboard:
    def __init__(self, page):
        self.page, self.lost = page, []
        page.expose_function("focusLost", lambda when: self.lost.append(when))
        page.add_init_script(_WATCH)

    def look(self):
        """The page may take a frame or two to scroll to the focus."""
        for _ in range(30):
            if not (unseen := self.page.evaluate(_UNSEEN)):
                break
            self.page.evaluate("new Promise(requestAnimationFrame)")
        assert not unseen, unseen
        assert not self.lost, self.lost

    def press(self, key):
        self.page.keyboard.press(key)

    def reach(self, goal):
        expect(goal).to_be_visible()
        for _ in range(120):
            if not (key := goal.evaluate(_WAY_TO)):
                return self.look()
            self.press(key)
            self.look()
        raise AssertionError(f"Tab never reaches {goal}.")

    def use(self, goal, key="Enter"):
        self.reach(goal)
        self.press(key)

    def write(self, field, text):
        self.reach(field)
        self.page.keyboard.type(text)

    def choose(self, radio):
        """A group of radio buttons is one stop, and the arrows move within it."""
        group = radio.locator("xpath=ancestor::fieldset").get_by_role("radio")
        self.use(group.first, "Space")
        for _ in range(group.count()):
            if not radio.is_checked():
                self.press("ArrowDown")
                self.look()

    def lands_on(self, place):
        expect(place).to_be_focused()
        self.look()

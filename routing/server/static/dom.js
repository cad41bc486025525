// What the page's modules share for making and finding elements.

/** Where the answer lies above the map. The style sheets have the same condition. */
export const PHONE = matchMedia("screen and ((max-width: 760px) or (max-height: 480px))");

export const byId = (id) => document.getElementById(id);

export function button(caption, onClick, properties = {}) {
  const node = Object.assign(element("button", "", caption), { type: "button" }, properties);
  node.addEventListener("click", onClick);
  return node;
}

/** A small copy of a stop's pin. */
export function badge(letter) {
  return element("span", "pin", element("span", "", letter));
}

/** Replace an element's children, and give the focus to the one that has the id that had it. */
export function refill(parent, children) {
  const focusedId = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children);
  if (focusedId) byId(focusedId)?.focus({ preventScroll: true });
}

// What the page's modules share for making and finding elements.

/** Matches small screens, where the answer lies above the map. The style sheets do the same. */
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

/** Replace an element's children. If one had the focus, the new one with its id gets it. */
export function replaceKeepingFocus(parent, children) {
  const focusedId = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children);
  if (focusedId) byId(focusedId)?.focus({ preventScroll: true });
}

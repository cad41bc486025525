// What the page's modules share for making and finding elements.

/** Matches small screens, as the style sheets do. There the form and the answer scroll as one. */
export const PHONE = matchMedia("screen and ((max-width: 760px) or (max-height: 480px))");

export const byId = (id) => document.getElementById(id);

export function button(caption, onClick, properties = {}) {
  const node = Object.assign(element("button", "", caption), { type: "button" }, properties);
  node.addEventListener("click", onClick);
  return node;
}

let wasRemovalClicked = false;

/**
 * A button that takes its own row away. Another control then slides under the pointer, and the
 * second half of a double click must not press that.
 */
export function removingButton(onClick, properties) {
  const remove = () => {
    wasRemovalClicked = true;
    onClick();
  };
  return button("×", remove, properties);
}

function ignoreDoubleClickOnRemoval(event) {
  wasRemovalClicked &&= event.detail > 1;
  if (!wasRemovalClicked) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreDoubleClickOnRemoval, { capture: true });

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

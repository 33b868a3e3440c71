// Building elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A share from 0 to 1, for the style sheet to draw. */
export function sized(node, share) {
  node.style.setProperty("--share", share);
  return node;
}

/** For screen readers. */
export function announce(message) {
  byId("status").textContent = message;
}

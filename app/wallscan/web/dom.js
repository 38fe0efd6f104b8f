// Small aids for building and updating the page.
export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

/** Strings among the children become text nodes, so a file name is never read as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** Wrap `render` so that it runs only when one of its arguments differs from the last call's. */
export function onChange(render) {
  let last = null;
  return (...values) => {
    if (last?.every((value, at) => value === values[at])) return;
    last = values;
    render(...values);
  };
}

/** Set a field's value without moving the caret of someone who is typing it. */
export function fill(field, value = "") {
  if (field.value !== value) field.value = value;
}

/** Set a line of text, and hide it while it is empty. A live region speaks only when it changes. */
export function say(node, text) {
  node.hidden = !text;
  if (node.textContent !== (text || "")) node.textContent = text || "";
}

/** Replace a panel's children. The keyboard's focus passes to the new control with the same `name`. */
export function rebuild(panel, makeChildren) {
  const focused = panel.contains(document.activeElement) && document.activeElement;
  panel.replaceChildren(...makeChildren());
  if (!focused) return;
  const heir = [...panel.querySelectorAll("[name]")].find(({ name }) => name === focused.name);
  (heir ?? panel).focus({ preventScroll: true });
}

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Show a blob in an image, and let go of the one before. */
export function showBlob(image, blob) {
  URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  else image.removeAttribute("src");
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

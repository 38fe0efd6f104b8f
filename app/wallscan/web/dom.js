export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

/** Strings among the children become text nodes, so a file name is never read as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Show advice until it is closed; with no text, close it. */
export function notify(text) {
  find("#notice").hidden = !text;
  find("#notice p").textContent = text ?? "";
}

/** Run an action for a button: one at a time, and a failure becomes advice. */
export async function busy(button, action) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  notify();
  try {
    await action();
  } catch (error) {
    notify(error.message);
  } finally {
    button.ariaBusy = null;
  }
}

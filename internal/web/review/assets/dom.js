// Makes elements. A string becomes a text node and never markup.

/** h("p.note", {title: "…", onclick}, "text", child). A child or an attribute that is false or null is left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (present(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(present));
  return element;
}

const present = (value) => value !== false && value !== null && value !== undefined;

/** Sets an element's children. Those that stay are not moved, which would lose the focus and any selected text. */
export function fill(element, ...children) {
  const wanted = new Set(children.flat(Infinity).filter(present));
  [...element.childNodes].filter((child) => !wanted.has(child)).forEach((child) => child.remove());
  let next = element.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
  }
}

/** Makes an element's children like some new ones. A control with the same data-name stays, so a click on it is not lost. */
export function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.name;
  copyChildren(element, h("div", {}, ...children));
  if (focused) element.querySelector(`[data-name="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

function copyChildren(target, model) {
  const old = [...target.childNodes];
  fill(target, [...model.childNodes].map((node, i) => (isSameControl(old[i], node) ? copy(old[i], node) : node)));
}

const isSameControl = (a, b) => a instanceof Element && a.nodeName === b.nodeName && a.dataset.name === b.dataset.name;

function copy(target, model) {
  for (const name of target.getAttributeNames()) if (!model.hasAttribute(name)) target.removeAttribute(name);
  for (const { name, value } of model.attributes) {
    if (target.getAttribute(name) === value) continue;
    if (name === "style") target.style.cssText = value; // the content policy refuses it as an attribute
    else target.setAttribute(name, value);
  }
  target.onclick = model.onclick;
  copyChildren(target, model);
  return target;
}

export const byId = (id) => document.getElementById(id);

const icons = {
  keep: "m3 8.5 3.2 3.2L13 4.8",
  undo: "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6",
  redo: "m10 3 3 3-3 3m3-3H6.5a3.5 3.5 0 0 0 0 7H10",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2m0 3v3l2 1.5",
  fold: "m4.5 6.5 3.5 3.5 3.5-3.5",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  split: "M2.5 3h11v10h-11zM8 3v10",
  theme: "M13.5 9.5A6 6 0 0 1 6.5 2.5a6 6 0 1 0 7 7",
  help: "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 9.8m0 2.9v.1",
  close: "m4 4 8 8m0-8-8 8",
  comment: "M2.5 3h11v8H8l-3 2.5V11H2.5z",
  stage: "M8 2.5v7m-3-3 3 3 3-3M3 13h10",
  next: "M3 8h10M9 4l4 4-4 4",
};

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", icons[name]);
  return svg;
}

/** A button. With no label it shows only its icon, and the hint names it. */
export function button({ name, label, symbol, hint, key, kind = "plain", pressed, disabled }, onclick) {
  const attributes = {
    type: "button", onclick, disabled, "data-name": name, "aria-pressed": pressed?.toString(), "aria-label": label ? null : hint,
    title: hint && key ? `${hint} (${key})` : hint,
  };
  return h(`button.${kind}`, attributes, symbol && icon(symbol), label && h("span", {}, label));
}

/** Opens a modal dialog, which is removed when it closes. */
export function openDialog(className, title, ...children) {
  const dialog = h(`dialog.${className}`, { "aria-label": title, onclose: () => dialog.remove() },
    h("header", {}, h("h2", {}, title), button({ name: "close", symbol: "close", hint: "Close", key: "Esc", kind: "quiet" }, () => dialog.close())),
    ...children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const topDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);

/** Stands where there is nothing to show, or where something failed. */
export const blank = (title, ...children) => h("div.blank", {}, h("h2", {}, title), ...children);

// Says what has just happened, without taking the focus.

import { byId, fill, h, topDialog } from "./dom.js";

const element = byId("toast");
let timer;

export function toast(text, { kind = "done", control } = {}) {
  // Nothing outside an open dialog can be clicked.
  const parent = topDialog() ?? document.body;
  if (element.parentNode !== parent) parent.append(element);
  fill(element, h(`div.${kind}`, {}, h("span", {}, text), control));
  clearTimeout(timer);
  timer = setTimeout(() => fill(element), kind === "failed" ? 15000 : 6000);
}

// The parts of the main pane that are not a text diff.

import { button, h } from "./dom.js";
import { maxListed, when } from "./format.js";

/** @typedef {{name: string, label?: string, symbol?: string, hint?: string, key?: string, kind?: string}} ButtonOptions */

/** The button function of dom.js, whose options are optional. */
export const createButton = /** @type {(options: ButtonOptions, onclick: () => unknown) => HTMLElement} */ (button);

/**
 * Lists the undos of the selected work, each with its own Redo.
 * @param {{id: number, time: string, title: string}[]} undos
 * @param {(change: number) => void} redo
 */
export function renderUndos(undos, redo) {
  const items = undos.map((undo) =>
    h(
      "li",
      {},
      h("code.name", {}, undo.title),
      h("span.dim", {}, `#${undo.id} · `, when(undo.time)),
      h(
        "span.controls",
        {},
        createButton({ name: `redo-${undo.id}`, label: "Redo", symbol: "redo" }, () => redo(undo.id)),
      ),
    ),
  );
  return h("section.left.undos", {}, h("h2", {}, "Undone"), h("ul.list", {}, ...items));
}

/**
 * Lists the files that match the filter and have a timeline.
 * @typedef {{name: string, path: string, isDeleted: boolean}} KnownFile
 * @param {KnownFile[]} paths
 * @param {(file: KnownFile) => void} openTimeline
 */
export function renderMatches(paths, openTimeline) {
  const items = paths.map((file) =>
    h(
      "li",
      {},
      createButton({ name: "match", label: file.name, kind: "link" }, () => openTimeline(file)),
      file.isDeleted && h("span.tag", {}, "deleted"),
    ),
  );
  return h(
    "section.left.matches",
    {},
    h("h2", {}, "Timelines of matching files"),
    h("ul.list", {}, ...items),
    paths.length >= maxListed && h("p.dim", {}, "Type more of the name to see the others."),
  );
}

/**
 * Shows the sides of a part that are images.
 * @param {{view: string, images: ("old" | "new")[]}} part
 */
export function renderImages({ view, images }) {
  const figures = images.map((side) => {
    const label = side === "old" ? "Before" : "After";
    const caption = h("figcaption", {}, label);
    const image = /** @type {HTMLImageElement} */ (
      h("img", { src: `api/image?${new URLSearchParams({ view, side })}`, alt: label })
    );
    image.addEventListener("load", () => caption.append(` · ${image.naturalWidth} × ${image.naturalHeight}`));
    return h(`figure.${side}`, {}, caption, h("div", {}, image));
  });
  return h("div.images", {}, ...figures);
}

// The sidebar's tree of the selected work's files.

import { byId, h, icon, redraw } from "./dom.js";
import { actionMark, isPending, lineCounts } from "./format.js";

const rowHeight = 26; // as in the style sheet

/** Only the rows on the screen are built, so the number of files does not matter. */
export class Tree {
  #pane = byId("tree");
  #list = this.#pane.appendChild(h("div"));
  #files = [];
  #rows = [];
  #closed = new Set();
  #currentId = null;

  constructor(choose) {
    this.choose = choose;
    this.#pane.addEventListener("scroll", () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(this.#pane);
  }

  /** The files come in the order of a tree. */
  show(files) {
    this.#files = files;
    this.#rows = [];
    this.#addRows(files.map((file) => ({ file, names: file.name.split("/") })), 0, 0);
    this.#draw();
  }

  /** Adds the entries that share their first so many names. A folder that holds only another shares its row. */
  #addRows(entries, shared, depth) {
    const folderAt = (entry, index) => (index < entry.names.length - 1 ? entry.names[index] : entry);
    for (const inside of Map.groupBy(entries, (entry) => folderAt(entry, shared)).values()) {
      const [{ file, names }] = inside;
      if (shared === names.length - 1) {
        this.#rows.push({ depth, label: names.at(-1), file });
        continue;
      }
      let end = shared + 1;
      while (inside.every((entry) => folderAt(entry, end) === names[end])) end++;
      const folder = names.slice(0, end).join("/");
      this.#rows.push({ depth, label: names.slice(shared, end).join("/"), folder });
      if (!this.#closed.has(folder)) this.#addRows(inside, end, depth + 1);
    }
  }

  markCurrent(file) {
    this.#currentId = file?.id;
    const top = this.#rows.findIndex((row) => file && row.file?.id === file.id) * rowHeight;
    const lowest = top + rowHeight - this.#pane.clientHeight;
    if (top >= 0) this.#pane.scrollTop = Math.min(Math.max(this.#pane.scrollTop, lowest), top);
    this.#draw();
  }

  #draw() {
    const margin = 10;
    const first = Math.max(Math.floor(this.#pane.scrollTop / rowHeight) - margin, 0);
    const end = first + Math.ceil(this.#pane.clientHeight / rowHeight) + 2 * margin;
    this.#list.style.height = `${this.#rows.length * rowHeight}px`;
    this.#list.style.paddingTop = `${first * rowHeight}px`;
    redraw(this.#list, this.#rows.slice(first, end).map((row) => {
      const element = row.file ? this.#fileRow(row) : this.#folderRow(row);
      element.style.paddingLeft = `${10 + 14 * row.depth}px`;
      return element;
    }));
  }

  #fileRow({ file, label }) {
    const attributes = { "data-name": file.id, title: file.name, "aria-current": file.id === this.#currentId && "true", onclick: () => this.choose(file) };
    return h(isPending(file) ? "button" : "button.kept", attributes,
      actionMark(file.action), h("bdi", {}, label), isPending(file) ? lineCounts(file)
        : h(file.state === "kept" ? "span.plus" : "span", { role: "img", "aria-label": file.state }, icon(file.state === "kept" ? "keep" : "undo")));
  }

  #folderRow({ folder, label }) {
    const toggle = () => {
      if (!this.#closed.delete(folder)) this.#closed.add(folder);
      this.show(this.#files);
    };
    return h("button.folder", { "data-name": folder, "aria-expanded": String(!this.#closed.has(folder)), onclick: toggle }, icon("fold"), h("bdi", {}, label));
  }
}

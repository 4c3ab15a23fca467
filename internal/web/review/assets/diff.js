// Shows one comparison. Its rows come in chunks, whose text is fetched and built only near the screen.

import { get } from "./api.js";
import { button, fill, h } from "./dom.js";
import { layOut, oldPlace, rowKey, shiftKey } from "./layout.js";
import { gapRow, splitRow, step, unifiedRow } from "./rows.js";
import { renderImages } from "./sections.js";
import { settings } from "./settings.js";

export const rowHeight = 20;
const chunkRows = 50;

let serial = 0;

export class Diff {
  element = h("div.diff");
  #key = serial++;
  #chunks = [];
  #opened = [];
  #unfolded = false;
  #showing = 0; // counts calls of prepare, so that a slow one cannot replace a later one

  /** decorate(element, hunk) is called for each element that holds a hunk's rows, annotate(part, row) returns what follows a row, and failed gets any error. */
  constructor(scroller, { decorate = () => {}, annotate = () => [], failed }) {
    this.scroller = scroller;
    this.decorate = decorate;
    this.annotate = annotate;
    this.failed = failed;
  }

  /** Fetches the rows that will be on the screen, and returns a function that puts them there. */
  async prepare(part) {
    const showing = ++this.#showing;
    part.lines ??= { old: {}, new: {} };
    const sideBySide = settings.sideBySide && part.oldLines > 0 && part.newLines > 0 && part.hunks.length > 0;
    const opened = part.hunks.length ? this.#opened : [[0, part.showAll ? Infinity : 0]];
    const rows = part.foldedAs && !this.#unfolded ? [] : layOut(part, { opened, sideBySide });
    const chunks = [];
    for (let i = 0; i < rows.length; i += chunkRows) {
      chunks.push({ part, sideBySide, rows: rows.slice(i, i + chunkRows), element: h("div.chunk") });
    }
    const first = this.#aroundReader(chunks, part.shifts);
    await Promise.all(first.map(fetchLines));
    return () => showing === this.#showing && this.#replace(part, chunks, first);
  }

  async show(part) {
    const apply = await this.prepare(part);
    this.scroller.steady(apply);
  }

  /** The chunks of a new layout that hold what is on the screen now. */
  #aroundReader(chunks, shifts) {
    const [reading] = this.scroller.visible(this.element.querySelectorAll("[data-row]"));
    if (!reading) return chunks.slice(0, 1);
    const same = chunks.findIndex(({ rows }) => rows.some((row) => this.#rowKey(row) === shiftKey(reading.dataset.row, shifts)));
    const index = same >= 0 ? same : chunks.findLastIndex(({ rows }) => oldPlace(rows[0]) <= oldPlace(reading.row));
    return chunks.slice(Math.max(index - 1, 0), index + 2);
  }

  #rowKey(row) { return `${this.#key}:${rowKey(row)}`; }

  #replace(part, chunks, first) {
    this.dispose();
    // The scroller finds the reader's rows again by their keys.
    for (const { dataset } of this.element.querySelectorAll("[data-row]")) dataset.row = shiftKey(dataset.row, part.shifts);
    part.shifts = [];
    this.part = part;
    this.#chunks = chunks;
    this.element.style.setProperty("--gutter", `${Math.max(String(Math.max(part.oldLines, part.newLines)).length, 3) * 7 + 18}px`);
    for (const chunk of chunks) {
      chunk.element.style.height = `${chunk.rows.length * rowHeight}px`;
      this.scroller.watch(chunk.element, (isNear, height) => (isNear ? this.#approach(chunk) : this.#leave(chunk, height)));
    }
    first.forEach((chunk) => this.#build(chunk));
    const toggle = () => {
      this.#unfolded = !this.#unfolded;
      this.show(this.part).catch(this.failed);
    };
    fill(this.element, part.images.length > 0 && renderImages(part),
      !!part.foldedAs && h("div.gap", {}, button({ name: "unfold", label: `${part.foldedAs}: ${this.#unfolded ? "hide" : "show"}`, kind: "link" }, toggle)),
      chunks.map((chunk) => chunk.element));
  }

  dispose() {
    for (const chunk of this.#chunks) this.scroller.unwatch(chunk.element);
  }

  async #approach(chunk) {
    chunk.far = false;
    if (!missingLines(chunk).length) return this.#build(chunk);
    try {
      await fetchLines(chunk);
      if (!chunk.far) this.scroller.steady(() => this.#build(chunk));
    } catch (error) {
      this.failed(error);
    }
  }

  #leave(chunk, height) {
    chunk.far = true;
    if (!chunk.element.firstChild) return;
    chunk.element.style.height = `${height || chunk.rows.length * rowHeight}px`; // it has none once its file is folded
    chunk.element.replaceChildren();
  }

  #build(chunk) {
    if (chunk.element.firstChild) return;
    chunk.element.style.height = "";
    let holder = null; // of the rows of the hunk that is being built
    for (const row of chunk.rows) {
      if (row.hunk && row.hunk !== holder?.hunk) {
        holder = chunk.element.appendChild(h("div.hunk"));
        holder.hunk = row.hunk;
        this.decorate(holder, row.hunk, row.old === undefined ? row.hunk.oldStart === row.hunk.oldEnd && row.new === row.hunk.newStart : row.old === row.hunk.oldStart);
      }
      (row.hunk ? holder : chunk.element).append(this.#row(chunk, row), ...this.annotate(chunk.part, row));
    }
  }

  #row({ part, sideBySide }, row) {
    const makeRow = sideBySide ? splitRow : unifiedRow;
    const element = row.gap
      ? gapRow(row, part.oldLines, (range) => this.open(range).catch(this.failed))
      : makeRow(row, { old: part.lines.old[row.old], new: part.lines.new[row.new] });
    element.dataset.row = this.#rowKey(row);
    element.row = row;
    return element;
  }

  /** Shows ranges of unchanged lines. */
  open(...ranges) {
    this.#opened.push(...ranges);
    return this.show({ ...this.part, showAll: true });
  }

  /** Shows more of the hidden lines on both sides of a hunk. */
  openAround(hunk) {
    const gaps = this.#chunks.flatMap((chunk) => chunk.rows).filter((row) => row.gap);
    const above = gaps.findLast((row) => row.old < hunk.oldStart);
    const below = gaps.find((row) => row.old >= hunk.oldEnd);
    const ranges = [];
    if (above) ranges.push([above.old + Math.max(above.gap - step, 0), above.old + above.gap]);
    if (below) ranges.push([below.old, below.old + step]);
    return this.open(...ranges);
  }

  /** Returns the element with a hunk's first rows, which it builds if need be. */
  async elementOf(hunk) {
    const chunk = await this.#buildChunkWith((row) => row.hunk === hunk);
    return chunk && [...chunk.children].find((element) => element.hunk === hunk);
  }

  /** Returns the element of the row with a key, which it builds if need be. */
  async findRow(key) {
    const chunk = await this.#buildChunkWith((row) => String(rowKey(row)) === key);
    return chunk?.querySelector(`[data-row="${this.#key}:${key}"]`);
  }

  async #buildChunkWith(isMatch) {
    const chunk = this.#chunks.find(({ rows }) => rows.some(isMatch));
    if (!chunk) return null;
    await fetchLines(chunk);
    this.scroller.steady(() => this.#build(chunk));
    return chunk.element;
  }
}

/** The lines that a chunk needs and its part lacks, as parameters of a request. */
function missingLines({ part, rows }) {
  const sidesOf = (row) => (row.hunk ? ["old", "new"] : ["new"]);
  return rows.filter((row) => !row.gap)
    .flatMap((row) => sidesOf(row).map((side) => [side, row[side]]))
    .filter(([side, line]) => line !== undefined && !part.lines[side][line]);
}

async function fetchLines(chunk) {
  const missing = missingLines(chunk);
  if (!missing.length) return;
  const { view, lines } = chunk.part;
  const fetched = await get("lines", [["view", view], ...missing]);
  Object.assign(lines.old, fetched.old);
  Object.assign(lines.new, fetched.new);
}

// One file of the net diff: its heading, its notes and its hunks. It is built only near the screen.

import { get, Stale } from "./api.js";
import { renderComment } from "./comments.js";
import { Diff, rowHeight } from "./diff.js";
import { button, fill, h, redraw } from "./dom.js";
import { actionMark, fileName, isPending, lineCounts } from "./format.js";

const headingHeight = 42;

export class FileSection {
  element = h("section.file");
  hunks = []; // of the version that is shown
  #heading = h("header");
  #body = h("div.body");
  #diffs = [];
  #notes = [];
  #comments = [];
  #near = false;
  #wanted = ""; // the version that is shown or on its way
  #loading = Promise.resolve();
  #unfolded = null; // the reader's choice, if there is one

  /** pane is the list of files: its scroller, its selection, its cursor and the page's actions. */
  constructor(pane, file) {
    this.pane = pane;
    this.file = file;
    this.element.section = this;
    this.#body.addEventListener("mousedown", (event) => event.target.matches(".row > i") && event.preventDefault()); // keeps the selection
    this.#body.addEventListener("click", (event) => this.#commentOnLine(event));
    this.#reserveRoom();
    pane.scroller.watch(this.element, (isNear, height) => (isNear ? this.#approach() : this.#leave(height)));
  }

  get folded() { return !(this.#unfolded ?? (isPending(this.file) && !this.file.foldReason)); }

  /** Takes the file's latest facts. The caller keeps the reader steady. */
  update(file) {
    if (JSON.stringify(file) === JSON.stringify(this.file)) return void this.load();
    if (isPending(file) !== isPending(this.file)) this.#unfolded = null;
    this.file = file;
    if (this.#near) this.#approach();
    else this.#reserveRoom();
  }

  dispose() {
    this.pane.scroller.unwatch(this.element);
    this.#diffs.forEach((diff) => diff.dispose());
  }

  #reserveRoom() {
    const changed = this.file.added + this.file.removed;
    const rows = this.file.action === "modified" ? changed + 8 : Math.max(changed, 2);
    this.element.style.height = `${headingHeight + (this.folded ? 0 : rows * rowHeight)}px`;
  }

  #approach() {
    this.#near = true;
    this.#draw();
    this.load();
  }

  #leave(height) {
    this.#near = false;
    if (!this.element.firstChild) return;
    this.element.style.height = `${height}px`;
    this.element.replaceChildren();
  }

  /** Builds the section wherever it is, and resolves once its hunks are known. */
  ready() {
    this.pane.scroller.steady(() => this.#approach());
    return this.#loading;
  }

  fold(folded) {
    this.#unfolded = !folded;
    return this.ready();
  }

  /** Fetches the diff, unless the right one is there. With again, it does so anyway. */
  load({ again = false } = {}) {
    const { version, disk, marks } = this.file;
    const wanted = [version, disk, marks, this.pane.layoutVersion].join();
    if (!this.#near || this.folded || (wanted === this.#wanted && !again)) return this.#loading;
    this.#wanted = wanted;
    this.#loading = this.#fetch(wanted).catch((error) => this.#fail(error));
    return this.#loading;
  }

  async #fetch(wanted) {
    const { id, version, disk } = this.file;
    const previous = this.#diffs[0]?.part?.view ?? "";
    const { parts, notes, comments } = await get("file", { selection: this.pane.selection, file: id, version, previous });
    if (wanted !== this.#wanted) return this.#loading;
    // Where only the file has a decision, its hunks stand for it.
    parts.flatMap((part) => part.hunks).forEach((hunk, i) => hunk.id || Object.assign(hunk, { id: `file${i}`, ofFile: true, state: this.file.state }));
    const diffs = parts.map((_, i) => this.#diffs[i] ?? this.#newDiff());
    const appliers = await Promise.all(diffs.map((diff, i) => diff.prepare(parts[i])));
    if (wanted !== this.#wanted) return this.#loading;
    this.pane.scroller.steady(() => {
      this.#diffs.slice(parts.length).forEach((diff) => diff.dispose());
      this.#diffs = diffs;
      this.#notes = notes;
      this.#comments = comments;
      this.shown = { version, disk };
      this.hunks = parts.filter((part) => !part.foldedAs).flatMap((part) => part.hunks);
      appliers.forEach((apply) => apply());
      this.#draw();
    });
    this.pane.cursor.settle();
  }

  #newDiff() {
    return new Diff(this.pane.scroller, {
      decorate: (element, hunk, isFirst) => this.#decorate(element, hunk, isFirst),
      annotate: (part, row) => part.comments.filter((comment) => !row.gap && comment.last - 1 === (comment.isOldSide ? row.old : row.new))
        .map((comment) => renderComment(comment, this.pane.actions.deleteComment)),
      failed: (error) => (error instanceof Stale ? this.load({ again: true }) : this.#fail(error)),
    });
  }

  #fail(error) {
    this.#wanted = "";
    if (error instanceof Stale) return void this.pane.actions.refresh();
    const retry = button({ label: "Try again", kind: "link" }, () => this.load());
    this.pane.scroller.steady(() => fill(this.#body, h("p.note.caution", { role: "alert" }, error.message, " ", retry)));
  }

  #draw() {
    const { file, folded } = this;
    const { actions } = this.pane;
    redraw(this.#heading,
      h("button.title", { type: "button", "data-name": "fold", "aria-expanded": String(!folded), title: "Fold or unfold (o)", onclick: () => this.fold(!folded) },
        actionMark(file.action), fileName(file)),
      !!file.foldReason && h("span.tag", { title: "Unfold it to see its contents." }, file.foldReason),
      stateTag(file),
      lineCounts(file),
      h("span.controls", {},
        !file.isFolder && button({ name: "timeline", symbol: "clock", hint: "Timeline", key: "h", kind: "quiet" }, () => actions.timeline(file)),
        button({ name: "comment-file", symbol: "comment", hint: "Comment on this file", kind: "quiet" }, () => actions.comment(this)),
        file.state !== "undone" && [
          button({ name: "undo-file", label: "Undo", symbol: "undo", hint: "Undo this file", key: "U" }, () => actions.undo(this)),
          keepButton("file", "Y", file.state === "kept", () => actions.keep(this))]));
    this.element.setAttribute("aria-label", file.name);
    this.element.classList.toggle("folded", folded);
    if (this.shown) fill(this.#body, this.#notes.map((note) => h("p.note", {}, note)),
      this.#comments.map((comment) => renderComment(comment, actions.deleteComment, comment.last > 0)), this.#diffs.map((diff) => diff.element));
    if (!this.#near) return;
    fill(this.element, this.#heading, !folded && this.#body);
    if (folded || this.shown) this.element.style.height = "";
  }

  #decorate(element, hunk, isFirst) {
    const { actions, cursor } = this.pane;
    element.classList.toggle("kept", !isPending(hunk));
    element.classList.toggle("undone", hunk.state === "undone");
    element.classList.toggle("current", cursor.isAt(this, hunk));
    if (!isFirst || hunk.ofFile) return;
    element.append(h("div.tools", {}, stateTag(hunk), hunk.state !== "undone" && h("span.controls", {},
      button({ name: "comment-hunk", symbol: "comment", hint: "Comment on this hunk, or undo it with a reason", key: "c", kind: "quiet" }, () => actions.comment(this, hunk)),
      button({ name: "undo-hunk", label: "Undo", symbol: "undo", hint: "Undo this hunk", key: "u" }, () => actions.undo(this, hunk)),
      keepButton("hunk", "y", hunk.state === "kept", () => actions.keep(this, hunk)))));
  }

  /** A click on a line's number comments on it, or on all the lines of a selection of text that includes it. */
  #commentOnLine({ target }) {
    const element = target.matches("i") && target.closest(".row");
    const diff = element && this.#diffs.find((each) => each.element.contains(element));
    if (!diff) return;
    if (diff.part.index < 0) return void this.pane.actions.comment(this);
    const isOldSide = element.row.new === undefined || (target.matches(".del") && element.matches(".split"));
    const isSelected = (row) => getSelection().containsNode(row, true);
    const rows = isSelected(element) ? [...diff.element.querySelectorAll(".row")].filter(isSelected) : [element];
    const lines = rows.map(({ row }) => (isOldSide ? row.old : row.new) + 1).filter(Boolean);
    this.pane.actions.comment(this, undefined, { part: diff.part.index, first: lines[0], last: lines.at(-1), isOldSide });
  }

  #diffOf(hunk) { return this.#diffs.find((diff) => diff.part.hunks.includes(hunk)); }

  /** Unfolds the file if a row's key is given, and resolves to that row's element. */
  async revealRow(key) {
    await (key ? this.fold(false) : this.ready());
    return (await Promise.all(this.#diffs.map((diff) => diff.findRow(key)))).find(Boolean);
  }

  elementOf(hunk) { return this.#diffOf(hunk)?.elementOf(hunk); }

  openAround(hunk) { return this.#diffOf(hunk)?.openAround(hunk); }

  openAll() { return Promise.all(this.#diffs.map((diff) => diff.open([0, Infinity]))); }
}

function stateTag({ state }) {
  if (state === "undone") return h("span.tag.caution", {}, "undone");
  return state === "partlyKept" && h("span.tag", {}, "partly kept");
}

function keepButton(what, key, kept, onclick) {
  const hint = kept ? `Mark this ${what} as new again` : `Keep this ${what}`;
  return button({ name: `keep-${what}`, label: kept ? "Kept" : "Keep", symbol: "keep", hint, key, kind: "keep", pressed: kept }, onclick);
}

// The main pane: the files of the selected work, one below the other.

import { Cursor } from "./cursor.js";
import { blank, byId, fill, h, redraw } from "./dom.js";
import { FileSection } from "./file.js";
import { leftList } from "./format.js";
import { renderMatches, renderUndos } from "./sections.js";
import { Scroller } from "./scroller.js";

export class Pane {
  scroller = new Scroller(byId("files"));
  sections = [];
  selection = "";
  layoutVersion = 0;
  isFiltered = false;
  #undos = h("div.appendix");
  #matches = h("div.appendix");

  constructor(actions, cursorMoved) {
    this.actions = actions;
    this.cursor = new Cursor(this, cursorMoved);
    // Side by side, a selection of text stays in the column where it starts.
    this.scroller.element.addEventListener("pointerdown", ({ target, currentTarget }) => {
      currentTarget.dataset.column = target.closest("code.old") ? "old" : "new";
    });
  }

  /** Shows something in place of any files. */
  clear(...children) {
    this.sections.forEach((section) => section.dispose());
    this.sections = [];
    this.scroller.element.replaceChildren(...children, this.#matches);
    this.scroller.element.scrollTop = 0;
    this.cursor.settle();
  }

  /** Shows some of a work's files. Those that are there already stay as they are. */
  show(work, files) {
    this.selection = work.selection;
    this.isFiltered = files.length < work.files.length;
    if (!this.sections.length) this.scroller.hurry();
    const old = new Map(this.sections.map((section) => [section.file.id, section]));
    this.scroller.steady(() => {
      this.sections = files.map((file) => {
        const section = old.get(file.id) ?? new FileSection(this, file);
        old.delete(file.id);
        section.update(file);
        return section;
      });
      old.forEach((section) => section.dispose());
      redraw(this.#undos, work.undos.length > 0 && renderUndos(work.undos, this.actions.redo));
      fill(this.scroller.element,
        !files.length && nothingToShow(work),
        this.sections.map((section) => section.element),
        this.#matches, this.#undos,
        work.left.length > 0 && h("section.left", {}, h("h2", {}, "Not in this diff, and left alone by an undo"), leftList(work.left)));
    });
    this.scroller.look();
    this.cursor.settle();
  }

  /** Lists the files with a timeline that match the filter. */
  showMatches(matches) {
    redraw(this.#matches, matches.length > 0 && renderMatches(matches, this.actions.timeline));
  }

  /** Draws every diff again, unified or side by side. */
  applyLayout() {
    this.layoutVersion++;
    return Promise.all(this.sections.map((section) => section.load()));
  }
}

function nothingToShow(work) {
  if (work.files.length) return blank("No file of this diff matches the filter", h("p", {}, "Enter opens the timeline of the first other file that does."));
  return blank("No net effect", h("p", {}, "What was changed here has been undone since, cancels out, or is not this work's own."));
}

// Keeping, undoing, redoing and restoring. Each request says what the reader saw, so that a stale one changes nothing.

import { post, Stale } from "./api.js";
import { openCommentEditor } from "./comments.js";
import { carryOut } from "./confirm.js";
import { button } from "./dom.js";
import { count, isPending } from "./format.js";
import { nounFor } from "./heading.js";
import { toast } from "./toast.js";

export class Decisions {
  /** page has the outline, the pane and the selected work, and can refresh them. */
  constructor(page) { this.page = page; }

  /** Keeps a hunk, a file or, with neither, all the files that are shown. What is kept already becomes new again. */
  keep(section, hunk) {
    const { pane, outline } = this.page;
    if (!pane.sections.length) return;
    const subject = hunk ?? section?.file;
    const kept = subject ? subject.state !== "kept" : pane.sections.some(({ file }) => isPending(file));
    return this.#decide(kept && section, hunk, async () => {
      await post("keep", { ...this.#target(section, hunk), kept });
      outline.forgetTotals(outline.selected);
      return true;
    });
  }

  /** Undoes a hunk, a file or, with neither, all the files that are shown. options may have confirm and reason. */
  undo(section, hunk, options = {}, target = this.#target(section, hunk)) {
    if (!this.page.pane.sections.length) return;
    const what = this.#describe(section, hunk);
    return this.#decide(section, hunk, async () => {
      const done = await carryOut("undo", { ...target, ...options }, { question: `Undo ${what}?`, verb: "Undo" });
      return done && this.#announce(done.isNarrowed ? `Undone, as change ${done.change}.` : `Undid ${what}.`, done, "Redo");
    });
  }

  /** Takes back an undo: the one given, or else the newest of the selected work. */
  redo(change = this.page.work?.undos[0]?.id) {
    if (!change) return toast("Nothing has been undone here.");
    return this.#takeBack(change, "Redo");
  }

  stage() {
    const { pane, work } = this.page;
    if (!pane.sections.length) return;
    const canNarrow = work.pending > 0 && work.files.some(({ state }) => state === "kept" || state === "partlyKept");
    return this.#decide(null, null, async () => {
      const done = await carryOut("stage", this.#target(), { question: `Stage ${this.#describe()}?`, verb: "Stage", canNarrow });
      if (done) toast(`${done.notes.join(" ")} git commit commits what is staged.`);
    });
  }

  /** Opens the editor for a comment on some lines, a hunk or a file. */
  comment(section, hunk, lines) {
    const target = this.#target(section, hunk);
    const range = lines && (lines.first === lines.last ? `line ${lines.first}` : `lines ${lines.first}–${lines.last}`);
    const submit = (text) => this.#decide(null, null, () => post("comment", { ...target, ...lines, text }));
    openCommentEditor(lines ? `${range} of ${section.file.name}` : this.#describe(section, hunk), submit,
      !lines && ((reason) => this.undo(section, hunk, { reason }, target)));
  }

  deleteComment({ id }) {
    return this.#decide(null, null, () => post("delete-comment", { selection: this.page.work.selection, id }));
  }

  #describe(section, hunk) {
    const { outline, pane } = this.page;
    if (section) return hunk && !hunk.ofFile ? `a hunk of ${section.file.name}` : section.file.name;
    return pane.isFiltered ? `the ${count(pane.sections.length, "file")} shown` : `this ${nounFor(outline.selected)}`;
  }

  restore(request, name) {
    return this.#decide(null, null, async () => {
      const done = await carryOut("restore", request, { question: `Restore ${name}?`, verb: "Restore" });
      return done && this.#announce(`Restored ${name}.`, done, "Undo");
    });
  }

  #takeBack(change, verb) {
    return this.#decide(null, null, async () => {
      const done = await carryOut("undo", { change }, { question: `${verb} this?`, verb });
      if (done) toast([`${verb === "Redo" ? "Redone" : "Undone"}, as change ${done.change}.`, ...done.notes].join(" "));
    });
  }

  #announce(text, done, verb) {
    const control = button({ name: "take-back", label: verb, kind: "link" }, () => this.#takeBack(done.change, verb));
    toast([text, ...done.notes].join(" "), { control });
    return true;
  }

  #target(section, hunk) {
    const { pane, work } = this.page;
    const { selection, version } = work ?? {};
    if (!section) return { selection, version, files: pane.isFiltered ? pane.sections.map(({ file }) => file.id) : [] };
    const seen = section.folded ? section.file : section.shown ?? section.file;
    return { selection, file: section.file.id, version: seen.version, disk: seen.disk, hunk: hunk?.ofFile ? undefined : hunk?.id };
  }

  /** Runs one decision at a time, and refreshes the page. If it was made about a section, the cursor moves on from there. */
  async #decide(section, hunk, decide) {
    if (document.body.ariaBusy) return;
    document.body.ariaBusy = "true";
    const { pane } = this.page;
    const onward = section ? pane.sections.slice(pane.sections.indexOf(section)) : [];
    try {
      const made = await decide().catch(explain);
      await this.page.refresh();
      if (made && section) await pane.cursor.goToNew(onward, hunk?.oldStart ?? 0);
      return Boolean(made);
    } catch (error) {
      explain(error);
    } finally {
      document.body.ariaBusy = null;
    }
  }
}

function explain(error) {
  if (error instanceof Stale) toast("That had changed since it was shown, so nothing was done. This is how it is now.", { kind: "stale" });
  else toast(error.message, { kind: "failed" });
}

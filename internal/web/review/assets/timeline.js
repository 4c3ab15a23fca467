// A file's timeline: every recorded version, to read, to compare with the file now, and to restore.

import { get } from "./api.js";
import { Diff } from "./diff.js";
import { blank, button, fill, h, openDialog, redraw } from "./dom.js";
import { lineCounts, when } from "./format.js";
import { Scroller } from "./scroller.js";
import { toggleLayout } from "./settings.js";

const modes = [
  { mode: "change", label: "What changed", key: "1" },
  { mode: "now", label: "Compare with now", key: "2" },
  { mode: "whole", label: "Whole file", key: "3" },
];

export class Timeline {
  #list = h("nav", { "aria-label": "Versions" });
  #bar = h("div.bar");
  #scroller = new Scroller(h("div.viewer", { tabindex: 0, autofocus: true }));
  #versions = [];
  #more = false;
  #limit = 100;
  #current = null;
  #mode = "change";
  #diffs = [];
  #disk = null; // the file as it was when the version was shown

  /** file has a path and a name. actions has restore, and attempt to run something that may fail. */
  constructor(file, actions) {
    this.file = file;
    this.actions = actions;
    this.dialog = openDialog("timeline", file.name, h("div.columns", {}, this.#list, h("div.version", {}, this.#bar, this.#scroller.element)));
    this.dialog.keys = {
      j: () => this.#step(1),
      k: () => this.#step(-1),
      R: () => this.#restore(),
      m: () => this.#older(),
      v: () => {
        toggleLayout();
        return Promise.all([this.#show(), actions.applyLayout()]);
      },
      ...Object.fromEntries(modes.map(({ mode, key }) => [key, () => this.#show(this.#current, mode)])),
    };
  }

  /** Reads the versions again. The one that is shown stays, and is compared afresh only if the file has changed. */
  async refresh() {
    const { versions, more, disk } = await get("timeline", { path: this.file.path, limit: this.#limit });
    this.#versions = versions;
    this.#more = more;
    const same = versions.find((version) => version.at === this.#current?.at);
    if (!same || disk !== this.#disk) return this.#show(same ?? versions[0]);
    this.#current = same;
    this.#draw();
  }

  #older() {
    this.#limit *= 4;
    return this.refresh();
  }

  #step(direction) {
    const next = this.#versions[this.#versions.indexOf(this.#current) + direction];
    return next && this.#show(next);
  }

  get #canRestore() { return this.#current && this.#current.at !== "now"; }

  #restore() {
    return this.#canRestore && this.actions.restore({ path: this.file.path, at: this.#current.at, disk: this.#disk }, this.file.name);
  }

  async #show(version = this.#current, mode = this.#mode) {
    const same = version?.at === this.#current?.at && mode === this.#mode;
    this.#current = version;
    this.#mode = mode;
    this.#draw();
    const viewer = this.#scroller.element;
    if (!version) return fill(viewer, blank("Nothing is recorded for this file"));
    if (!same) this.#list.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
    const failed = (error) => fill(viewer, blank("This version cannot be shown", h("p", {}, error.message)));
    try {
      const { parts, notes, disk } = await get("version", { path: this.file.path, at: version.at, previous: version.previous, mode });
      const diffs = parts.map((_, i) => (same && this.#diffs[i]) || new Diff(this.#scroller, { failed }));
      const appliers = await Promise.all(diffs.map((diff, i) => diff.prepare(parts[i])));
      if (version !== this.#current || mode !== this.#mode) return;
      this.#scroller.steady(() => {
        this.#diffs.forEach((diff) => diff.dispose());
        this.#diffs = diffs;
        this.#disk = disk;
        appliers.forEach((apply) => apply());
        fill(viewer, notes.map((note) => h("p.note", {}, note)), diffs.map((diff) => diff.element));
      });
      if (!same) viewer.scrollTop = 0;
    } catch (error) {
      failed(error);
    }
  }

  #draw() {
    const { attempt } = this.actions;
    redraw(this.#list, h("ul", {}, this.#versions.map((version) => h("li", {}, this.#row(version)))),
      this.#more && button({ name: "older", label: "Show older versions", kind: "link" }, () => attempt(() => this.#older())));
    redraw(this.#bar,
      h("span.tabs", {}, modes.map(({ mode, label, key }) =>
        button({ name: mode, label, hint: label, key, kind: "quiet", pressed: mode === this.#mode }, () => this.#show(this.#current, mode)))),
      button({ name: "restore", label: "Restore…", symbol: "undo", hint: "Make the file this version again", key: "R", disabled: !this.#canRestore }, () => this.#restore()));
  }

  #row(version) {
    const attributes = { "data-name": `at-${version.at}`, "aria-current": version === this.#current && "true", onclick: () => this.#show(version) };
    return h(version.outside ? "button.turn.outside" : "button.turn", attributes, h("span.state"), h("span.label", { title: version.title }, version.title),
      h("span.facts", {}, !!version.label && h("span.tag", {}, version.label), !!version.time && when(version.time), h("span", {}, version.author),
        lineCounts(version), !!version.status && h("span", {}, version.status)));
  }
}

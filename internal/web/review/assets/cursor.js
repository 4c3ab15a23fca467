// The file and the hunk that the keys act on. It never stays on something that is off the screen.

import { isPending } from "./format.js";

export class Cursor {
  section = null;
  /** False after a decision that left nothing new further on, until the reader moves. */
  isPlaced = true;
  #hunkId = null;
  #moving = false;

  /** moved is called with the section whenever the cursor comes to another. */
  constructor(pane, moved) {
    this.pane = pane;
    this.moved = moved;
    const { element } = pane.scroller;
    element.addEventListener("scroll", () => this.settle(), { passive: true });
    element.addEventListener("pointerdown", ({ target }) => {
      const section = target.closest(".file")?.section;
      if (!section) return;
      this.isPlaced = true;
      this.#set(section, target.closest(".hunk")?.hunk ?? (section === this.section ? this.#lastHunk : undefined));
    });
  }

  get hunk() { return this.section?.folded ? undefined : this.#lastHunk; }

  get #lastHunk() { return this.section?.hunks.find((hunk) => hunk.id === this.#hunkId); }

  /** Folds or unfolds the file, and stays on its hunk. */
  async toggleFold() {
    const { section } = this;
    const hunk = this.#lastHunk;
    this.#moving = true;
    await section.fold(!section.folded);
    await this.goTo(section, section.folded ? undefined : this.#lastHunk);
    if (section.folded && hunk) this.#set(section, hunk);
  }

  isAt(section, hunk) { return section === this.section && hunk.id === this.#hunkId; }

  #set(section, hunk) {
    const previous = this.section;
    this.section = section;
    this.#hunkId = hunk?.id;
    for (const element of this.pane.scroller.element.querySelectorAll(".current")) element.classList.remove("current");
    section?.element.classList.add("current");
    for (const element of section?.element.querySelectorAll(".hunk") ?? []) element.classList.toggle("current", element.hunk.id === hunk?.id);
    if (section !== previous) this.moved(section);
  }

  /** Comes to the first thing on the screen, if the reader has scrolled away. */
  settle() {
    if (this.#moving) return;
    const { scroller } = this.pane;
    const sections = scroller.visible(scroller.element.children).map((element) => element.section).filter(Boolean);
    const belowHeading = scroller.element.getBoundingClientRect().top + 48;
    const hunksOf = (section) => scroller.visible(section.element.querySelectorAll(".hunk"))
      .filter((element) => element.getBoundingClientRect().bottom > belowHeading)
      .map((element) => element.hunk);
    const shows = (section) => (section.folded || !section.hunks.length ? true : hunksOf(section).length > 0);
    const section = sections.includes(this.section) && shows(this.section) ? this.section : sections.find(shows) ?? sections[0];
    const hunks = section ? hunksOf(section) : [];
    if (section === this.section && (section?.folded || hunks.some((hunk) => hunk.id === this.#hunkId))) return;
    this.#set(section, hunks.find(isPending) ?? hunks[0]);
  }

  /** Goes to a hunk or, with none, to the top of a file. */
  async goTo(section, hunk) {
    this.#moving = true;
    this.isPlaced = true;
    try {
      await section.ready();
      const element = hunk && await section.elementOf(hunk);
      this.#set(section, hunk ?? section.hunks[0]);
      this.pane.scroller.reveal(element ?? section.element, element ? 140 : 0);
    } finally {
      this.#moving = false;
    }
    this.settle();
  }

  /** Goes to the next file (1) or the previous one (-1). */
  stepFile(direction) {
    const { sections } = this.pane;
    const next = sections[sections.indexOf(this.section) + direction];
    return next && this.goTo(next);
  }

  /** Goes to the next hunk (1) or the previous one (-1). A file that shows no hunks counts as one. */
  async stepHunk(direction) {
    const { sections } = this.pane;
    const near = this.hunk && this.section.hunks[this.section.hunks.indexOf(this.hunk) + direction];
    if (near) return this.goTo(this.section, near);
    const next = sections[sections.indexOf(this.section) + direction];
    if (!next) return;
    await next.ready();
    return this.goTo(next, next.folded ? undefined : next.hunks.at(direction > 0 ? 0 : -1));
  }

  /** Goes to the first hunk that is still new: in the first of some sections from an old line on, or else in the others. */
  async goToNew(sections, fromLine) {
    this.isPlaced = false;
    for (const section of sections.filter((s) => this.pane.sections.includes(s) && isPending(s.file))) {
      await section.ready();
      if (section.folded || !section.hunks.length) return this.goTo(section);
      const hunk = section.hunks.find((each) => isPending(each) && (section !== sections[0] || each.oldStart >= fromLine));
      if (hunk) return this.goTo(section, hunk);
    }
  }
}

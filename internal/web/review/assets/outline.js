// The sidebar's list of sessions and their turns. An item is either; a turn may also be a stretch of work with no prompt.

import { get } from "./api.js";
import { button, byId, h, icon, redraw } from "./dom.js";
import { count, lineCounts, when } from "./format.js";

export class Outline {
  sessions = [];
  turns = []; // of all sessions, newest first
  selected = null;
  #from = 0; // the oldest change that is listed
  #more = false;
  #totals = new Map(); // by a turn's revision

  constructor(actions) { this.actions = actions; }

  /** Reads the list again, and finds the selected item in it. With older, it reaches further back. */
  async load({ older = false } = {}) {
    const outline = await get("outline", { from: this.#from, older });
    this.sessions = outline.sessions;
    this.#from = outline.from;
    this.#more = outline.more;
    for (const session of this.sessions) session.turns.forEach((turn) => { turn.session = session; });
    this.turns = this.sessions.flatMap((session) => session.turns).sort((a, b) => b.last - a.last);
    this.selected = this.selected && this.find(keyOf(this.selected));
    this.draw();
    return outline;
  }

  /** Returns the item with a key. A stretch is known by any change in it, since it grows at both ends. */
  find(key) {
    const [sessionKey, change] = key.split("@");
    const session = this.sessions.find((each) => each.selection === sessionKey);
    if (!change) return session;
    return session?.turns.find((turn) => turn.first === Number(change)) ?? session?.turns.find((turn) => turn.first <= change && change <= turn.last);
  }

  /** What is kept in one turn, or in its session, may be kept in the others too. */
  forgetTotals(item) {
    for (const turn of (item.session ?? item).turns) this.#totals.delete(turn.revision);
  }

  /** Returns an item's files, and notes what they come to. */
  async readWork(item) {
    const work = { ...await get("work", { selection: item.selection }), selection: item.selection };
    if (item.session) this.#totals.set(item.revision, { ...work, files: work.files.length });
    return work;
  }

  /** Returns the newest turn, other than the selected one, with something that is neither kept nor undone, and its work. */
  async nextNew() {
    for (const item of this.turns.filter((each) => each !== this.selected && each.needsReview)) {
      if (this.#totals.get(item.revision)?.pending === 0) continue;
      const work = await this.readWork(item);
      if (work.pending > 0) return { item, work };
    }
    return { item: null };
  }

  /** Fetches the totals that are missing, one at a time so that the reader's requests come first. */
  async fillIn() {
    const { turns } = this;
    for (const turn of turns.filter((each) => !this.#totals.has(each.revision))) {
      if (turns !== this.turns) return;
      await this.readWork(turn);
      this.draw();
    }
  }

  get hasOlder() { return this.#more; }

  /** Every item, as they are listed. */
  get items() { return this.sessions.flatMap((session) => [session, ...session.turns]); }

  draw() {
    redraw(byId("outline"),
      this.sessions.map((session) => h("ul", {}, [this.#sessionRow(session), ...session.turns.map((turn) => this.#turnRow(turn))])),
      this.#more && button({ name: "older", label: "Show older work", kind: "link", hint: "List earlier turns", key: "m" }, () => this.actions.older()));
  }

  #row(selector, item, ...children) {
    const attributes = { "data-name": keyOf(item), title: item.title, "aria-current": item === this.selected && "true", onclick: () => this.actions.select(item) };
    return h("li", {}, h(selector, attributes, ...children));
  }

  #sessionRow(session) {
    return this.#row("button.session", session, h("span.label", {}, session.title),
      h("span.facts", {}, session.facts));
  }

  #turnRow(turn) {
    const totals = this.#totals.get(turn.revision);
    const state = stateOf(turn, totals);
    return this.#row(`button.turn.${state}`, turn,
      h("span.state", state === "unknown" ? {} : { role: "img", "aria-label": state }, { kept: icon("keep"), undone: icon("undo") }[state]),
      h("span.label", {}, turn.title),
      h("span.facts", {}, when(turn.time), totals && h("span", {}, totals.files ? count(totals.files, "file") : state), totals && lineCounts(totals)));
  }
}

function stateOf(turn, totals) {
  if (!totals) return "unknown";
  if (totals.pending + totals.kept === 0) return totals.files || totals.undos.length ? "undone" : "empty";
  if (totals.pending === 0) return "kept";
  return turn.needsReview ? "new" : "unknown";
}

/** Names an item in the page's address. */
export const keyOf = (item) => (item.session ? `${item.session.selection}@${item.first}` : item.selection);

// The bar above the files: what is selected, how far its review has come, and what can be done with all of it.

import { get } from "./api.js";
import { button, byId, h, openDialog, redraw } from "./dom.js";
import { count, isPending, lineCounts, maxListed, number, when } from "./format.js";
import { settings } from "./settings.js";

/** What an item is called in a sentence. */
export function nounFor(item) {
  if (!item.session) return "session";
  return item.turn ? "turn" : "work";
}

/** With no item, it shows only the page's own controls. */
export function drawHeading(actions, item, work, filter) {
  redraw(byId("heading"),
    h("div.top", {},
      button({ name: "sidebar", symbol: "menu", hint: "Sessions and files", key: "b", kind: "quiet" }, actions.toggleSidebar),
      h("h1", {}, item && h("button", { "data-name": "details", title: "The whole prompt, and each change (i)", onclick: actions.details }, item.title)),
      button({ name: "layout", symbol: "split", hint: "Side by side", key: "v", kind: "quiet", pressed: settings.sideBySide }, actions.toggleLayout),
      button({ name: "theme", symbol: "theme", hint: "Light or dark", key: "t", kind: "quiet" }, actions.toggleTheme),
      button({ name: "help", symbol: "help", hint: "Keys", key: "?", kind: "quiet" }, actions.help)),
    work && h("div.bottom", {}, facts(item, work), controls(actions, item, work, filter)),
    work && filter && h("p.filter", {}, `${number(filter.files.length)} of ${count(work.files.length, "file")} match “${filter.text}”. `,
      button({ name: "clear-filter", label: "Show all", kind: "link" }, actions.clearFilter)));
}

function facts(item, work) {
  const { kept } = work;
  const files = kept + work.pending;
  return h("p.facts", {},
    h("span", {}, item.turn ? `Turn ${item.turn} · ` : "", (item.session ?? item).client, " · ", when(item.time)),
    files > 0 && lineCounts(work),
    files > 0 && h("span.progress", {}, h("progress", { max: files, value: kept, "aria-hidden": "true" }), `${number(kept)} of ${count(files, "file")} kept`));
}

function controls(actions, item, work, filter) {
  const files = (filter ?? work).files.filter((file) => file.state !== "undone");
  const noun = filter ? `${number(files.length)} shown` : nounFor(item);
  const whole = filter ? "the files that match the filter" : `all of this ${noun}`;
  const empty = files.length === 0;
  const allKept = !empty && !files.some(isPending);
  return h("span.controls", {},
    work.comments.length > 0 && button({ name: "comments", label: number(work.comments.length), symbol: "comment", hint: "List and copy the comments", key: "C" }, actions.comments),
    work.undos.length > 0 && button({ name: "redo", label: "Redo", symbol: "redo", hint: "Bring back what was last undone here", key: "r" }, () => actions.redo()),
    !empty && button({ name: "stage", label: "Stage…", symbol: "stage", hint: `Put ${whole} into git's index`, key: "S" }, actions.stage),
    button({ name: "undo-all", label: `Undo ${noun}…`, symbol: "undo", hint: `Undo ${whole}`, key: "X", disabled: empty }, () => actions.undo()),
    !empty && button({
      name: "keep-all", label: allKept ? "Kept" : `Keep ${noun}`, symbol: "keep", key: "a", kind: allKept ? "keep" : "primary", pressed: allKept,
      hint: allKept ? "Mark all of it as new again" : `Keep ${whole}`,
    }, () => actions.keep()),
    work.pending === 0 && button({ name: "next", label: "Next", symbol: "next", hint: "Go to the newest turn to review", key: "g", kind: "primary" }, actions.nextNew));
}

/** Shows the whole prompt, and the changes that make up the net diff. */
export async function showDetails(item) {
  const changes = await get("changes", { selection: item.selection });
  openDialog("details", item.turn ? `Turn ${item.turn}` : item.title, h("div.content", { tabindex: 0, autofocus: true },
    !!item.prompt && h("p.prompt", {}, item.prompt),
    h("ul.list", {}, changes.map((change) => h("li", {},
      h("span.dim", {}, `#${change.id} · `, when(change.time)), h("b", {}, change.tool), h("code", {}, change.title),
      !!change.status && h("span.tag.caution", {}, change.status)))),
    changes.length >= maxListed && h("p.dim", {}, "These are the newest. ", h("code", {}, "undofs log"), " lists them all.")));
}

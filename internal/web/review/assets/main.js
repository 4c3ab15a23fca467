// The page: what is selected, and how its parts are kept up to date.

import { follow, get } from "./api.js";
import { showComments } from "./comments.js";
import { Decisions } from "./decisions.js";
import { blank, button, byId, h } from "./dom.js";
import { drawHeading, showDetails } from "./heading.js";
import { bindKeys, showHelp } from "./keys.js";
import { keyOf, Outline } from "./outline.js";
import { Pane } from "./pane.js";
import { restorePosition, savePosition } from "./position.js";
import { toggleLayout, toggleTheme } from "./settings.js";
import { Timeline } from "./timeline.js";
import { toast } from "./toast.js";
import { Tree } from "./tree.js";

/** Runs something that may fail, and says so if it does. */
async function attempt(run) {
  try {
    await run();
  } catch (error) {
    toast(error.message, { kind: "failed" });
  }
}

/** Wraps an action on the cursor's file, which does nothing if there is none. */
const atCursor = (act) => () => pane.cursor.section && act(pane.cursor.section, pane.cursor.hunk);

/** Wraps an action on the cursor's hunk. A file that shows no hunks counts as one. */
const atHunk = (act) => atCursor((section, hunk) => (hunk || section.folded || (section.shown && !section.hunks.length)) && act(section, hunk));

const actions = {
  attempt,
  refresh: () => attempt(refresh),
  select: (item) => attempt(() => select(item)),
  older: () => attempt(() => refresh({ older: true })),
  nextNew: () => attempt(selectNew),
  nextItem: () => stepItem(1),
  previousItem: () => stepItem(-1),
  session: () => outline.selected?.session && select(outline.selected.session),
  nextHunk: () => pane.cursor.stepHunk(1),
  previousHunk: () => pane.cursor.stepHunk(-1),
  nextFile: () => pane.cursor.stepFile(1),
  previousFile: () => pane.cursor.stepFile(-1),

  keep: (section, hunk) => decisions.keep(section, hunk),
  undo: (section, hunk) => decisions.undo(section, hunk),
  redo: (change) => decisions.redo(change),
  stage: () => decisions.stage(),
  comment: (section, hunk, lines) => decisions.comment(section, hunk, lines),
  commentOnHunk: atHunk((section, hunk) => decisions.comment(section, hunk)),
  deleteComment: (comment) => decisions.deleteComment(comment),
  comments: () => (page.work?.comments.length ? showComments(page.work.comments, actions.deleteComment) : toast("There are no comments here.")),
  restore: (request, name) => decisions.restore(request, name),
  keepHunk: atHunk((section, hunk) => decisions.keep(section, hunk)),
  // A key asks first if it would undo more than a visible hunk, or something that the reader did not go to.
  undoHunk: atHunk((section, hunk) => decisions.undo(section, hunk, { confirm: !hunk || hunk.ofFile || !pane.cursor.isPlaced })),
  keepFile: atCursor((section) => decisions.keep(section)),
  undoFile: atCursor((section) => decisions.undo(section, undefined, { confirm: !pane.cursor.isPlaced })),

  moreContext: atCursor((section, hunk) => hunk && section.openAround(hunk)),
  wholeFile: atCursor((section) => section.openAll()),
  fold: atCursor(() => pane.cursor.toggleFold()),
  fileTimeline: atCursor((section) => !section.file.isFolder && actions.timeline(section.file)),
  timeline(file) {
    timeline = new Timeline(file, actions);
    attempt(() => timeline.refresh());
  },
  details: () => outline.selected && attempt(() => showDetails(outline.selected)),
  help: showHelp,
  filter() {
    if (!byId("filter").checkVisibility()) actions.toggleSidebar();
    byId("filter").focus();
  },
  clearFilter() {
    byId("filter").value = "";
    applyFilter();
  },
  toggleSidebar: () => document.body.classList.toggle("sidebar-toggled"),
  toggleTheme,
  toggleLayout() {
    toggleLayout();
    return actions.applyLayout();
  },
  applyLayout() {
    drawHeading(actions, outline.selected, page.work, getFilter());
    return pane.applyLayout();
  },
};

const outline = new Outline(actions);
const tree = new Tree((file) => {
  closeDrawer();
  attempt(() => pane.cursor.goTo(pane.sections.find((section) => section.file.id === file.id)));
});
const pane = new Pane(actions, (section) => tree.markCurrent(section?.file));
const page = { outline, pane, work: null, refresh };
const decisions = new Decisions(page);
let timeline = null;

/** In a narrow window the sidebar lies over the files, and gives way once it has been used. */
function closeDrawer() {
  if (getComputedStyle(byId("sidebar")).position === "fixed") document.body.classList.remove("sidebar-toggled");
  byId("files").focus({ preventScroll: true });
}

function stepItem(direction) {
  const next = outline.items[outline.items.indexOf(outline.selected) + direction];
  return next && select(next);
}

async function selectNew() {
  const { item, work } = await outline.nextNew();
  if (!item && page.work?.pending > 0 && outline.selected) return toast("No other turn is waiting to be reviewed.");
  return select(item, work);
}

/** Shows a session or a turn or, with null, that nothing is new. Its work is read, unless that is given. */
async function select(item, work) {
  outline.selected = item;
  page.work = null;
  history.replaceState(null, "", item ? `#${keyOf(item)}` : location.pathname);
  outline.draw();
  byId("outline").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (item && document.activeElement !== byId("filter")) closeDrawer(); // work may arrive while the reader types there
  tree.show([]);
  drawHeading(actions, item);
  pane.clear(item ? h("p.loading", {}, "Reading the changes…") : nothingNew());
  if (item) await showWork(work).catch((error) => item === outline.selected && pane.clear(failure(error, () => actions.select(item))));
}

async function showWork(known) {
  const item = outline.selected;
  const work = known ?? await outline.readWork(item);
  if (!outline.selected || keyOf(item) !== keyOf(outline.selected)) return;
  page.work = work;
  drawFiles();
  outline.draw();
}

/** Returns the filter's text and the files of the work that match it, unless it is empty. */
function getFilter() {
  const text = byId("filter").value.trim();
  const isMatch = (file) => [file.name, file.from].some((name) => name?.toLowerCase().includes(text.toLowerCase()));
  return text ? { text, files: page.work?.files.filter(isMatch) ?? [] } : null;
}

async function findMatches() {
  const text = getFilter()?.text;
  return text ? get("paths", { text }) : [];
}

function applyFilter() {
  const { value } = byId("filter");
  drawFiles();
  attempt(async () => {
    const matches = await findMatches();
    if (value === byId("filter").value) pane.showMatches(matches);
  });
}

function drawFiles() {
  if (!page.work) return;
  const filter = getFilter();
  const { files } = filter ?? page.work;
  drawHeading(actions, outline.selected, page.work, filter);
  pane.show(page.work, files); // first, since it has diffs to ask for
  tree.show(files);
}

let refreshing = Promise.resolve();

/** Brings all that is shown up to date. Refreshes take turns, so that an older answer never replaces a newer one. */
function refresh(options) {
  refreshing = refreshing.catch(() => {}).then(async () => {
    const loaded = await outline.load(options);
    const addressed = outline.find(location.hash.slice(1));
    if (outline.selected) await showWork();
    else if (addressed) await select(addressed);
    else await selectNew();
    if (timeline?.dialog.open) await timeline.refresh();
    attempt(() => outline.fillIn());
    return loaded;
  });
  return refreshing;
}

function nothingNew() {
  if (outline.hasOlder) return blank("Nothing new in the listed work", button({ label: "Show older work" }, actions.older));
  if (outline.sessions.length) return blank("Nothing new to review", h("p", {}, "All that is listed has been kept or undone. New work opens here as it arrives."));
  return blank("No changes are recorded here yet",
    h("p", {}, "They appear as an agent makes them. ", h("code", {}, "undofs install"), " connects your agents, and ", h("code", {}, "undofs doctor"), " checks them."));
}

const failure = (error, retry) => blank("The changes cannot be read", h("p", { role: "alert" }, error.message), button({ label: "Try again" }, retry));

function showConnection(error) {
  byId("offline").hidden = !error;
  byId("offline").textContent = error?.message ?? "";
  byId("live").textContent = error ? "Not live" : "Live";
  byId("live").className = error ? "dim" : "plus";
}

/** Enter goes to the first file that matches or, if none does, opens the timeline of the first other one. */
async function onFilterKey(event) {
  const input = event.target;
  const name = input.value.trim();
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  closeDrawer();
  if (event.key === "Enter" && (pane.sections.length || !name)) return;
  const paths = event.key === "Enter" ? await findMatches() : [];
  actions.clearFilter();
  if (event.key === "Enter") actions.timeline(paths.find((file) => file.name === name) ?? paths[0] ?? { name, path: encodeURIComponent(name) });
}

async function start() {
  bindKeys(actions);
  byId("filter").addEventListener("input", applyFilter);
  byId("filter").addEventListener("keydown", (event) => attempt(() => onFilterKey(event)));
  // After the first click of a double click, another file's button may lie under the pointer.
  addEventListener("click", (event) => event.detail > 1 && event.target.closest(".controls, dialog > footer") && event.stopPropagation(), true);
  document.querySelector("main").addEventListener("pointerdown", ({ target }) => !target.closest("button") && closeDrawer());
  // An editor's save is not in the journal until the next scan, but it is on the disk when the reader comes back.
  addEventListener("focus", () => refresh().catch(showConnection));
  try {
    const { name, dir, stamp } = await refresh();
    document.title = `${name} · undofs review`;
    byId("project").textContent = name;
    byId("project").title = dir;
    await attempt(() => restorePosition(pane));
    addEventListener("pagehide", () => savePosition(pane));
    showConnection(null);
    follow(stamp, { changed: refresh, connected: showConnection });
  } catch (error) {
    pane.clear(failure(error, () => location.reload()));
  }
}

start();

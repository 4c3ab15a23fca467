// The keyboard, and the help that lists it.

import { h, openDialog, topDialog } from "./dom.js";

/** Each binding is a key, what it does, and the name of the action. A dialog binds its own keys. */
const groups = {
  Move: [
    ["j", "Next hunk", "nextHunk"],
    ["k", "Previous hunk", "previousHunk"],
    ["n", "Next file", "nextFile"],
    ["p", "Previous file", "previousFile"],
    ["]", "Next turn or session in the list", "nextItem"],
    ["[", "Previous turn or session", "previousItem"],
    ["s", "The whole session", "session"],
    ["g", "The newest turn to review", "nextNew"],
    ["m", "List older work", "older"],
    ["/", "Filter files", "filter"],
  ],
  Decide: [
    ["y", "Keep the hunk", "keepHunk"],
    ["u", "Undo the hunk", "undoHunk"],
    ["Y", "Keep the file", "keepFile"],
    ["U", "Undo the file", "undoFile"],
    ["a", "Keep the turn or session", "keep"],
    ["X", "Undo the turn or session", "undo"],
    ["r", "Redo", "redo"],
    ["c", "Comment on the hunk", "commentOnHunk"],
    ["C", "List and copy the comments", "comments"],
    ["S", "Stage the turn or session", "stage"],
  ],
  See: [
    ["e", "More lines around the hunk", "moreContext"],
    ["E", "The whole file", "wholeFile"],
    ["o", "Fold or unfold the file", "fold"],
    ["h", "The file's timeline", "fileTimeline"],
    ["i", "The prompt and each change", "details"],
    ["v", "Unified or side by side", "toggleLayout"],
    ["t", "Light or dark", "toggleTheme"],
    ["b", "The sidebar", "toggleSidebar"],
    ["?", "These keys", "help"],
  ],
  "In a timeline": [
    ["j", "Older version"],
    ["k", "Newer version"],
    ["1", "What changed"],
    ["2", "Compare with now"],
    ["3", "Whole file"],
    ["R", "Restore the version"],
    ["Esc", "Close"],
  ],
};

export function bindKeys(actions) {
  const bound = Object.values(groups).flat().filter(([, , action]) => action);
  const pageKeys = Object.fromEntries(bound.map(([key, , action]) => [key, actions[action]]));
  const deciding = new Set(groups.Decide.map(([key]) => key));
  document.addEventListener("keydown", (event) => {
    // Some keyboards type brackets with Alt, or with AltGr, which counts as Ctrl and Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /^\w$/.test(event.key));
    if (isShortcut || event.target.matches("input, textarea")) return;
    const dialog = topDialog();
    const run = (dialog ? dialog.keys : pageKeys)?.[event.key];
    if (!run) return;
    event.preventDefault();
    // A key that is held down must not decide about hunks that nobody has read.
    if (!(event.repeat && deciding.has(event.key))) actions.attempt(() => run());
  });
}

export function showHelp() {
  openDialog("help", "Keys", h("div.content", { tabindex: 0, autofocus: true }, Object.entries(groups).map(([title, bindings]) =>
    h("section", {}, h("h3", {}, title), h("ul", {}, bindings.map(([key, text]) => h("li", {}, h("kbd", {}, key), text)))))));
}

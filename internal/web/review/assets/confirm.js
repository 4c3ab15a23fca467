// Carries out an undo, a redo or a restore. If there is anything to know first, undofs answers with a preview, which is shown.

import { post } from "./api.js";
import { button, h, openDialog } from "./dom.js";
import { actionMark, count, fileName, leftList, lineCounts } from "./format.js";

/** Returns the change that was made, or null if the reader thought better of it. With canNarrow, it offers to stage only what is kept. */
export async function carryOut(endpoint, request, { question, verb, canNarrow = false }) {
  let isWithoutConflicts = false;
  for (;;) {
    const preview = await post(endpoint, request);
    if (preview.isDone) return { ...preview, isNarrowed: request.spareKept || isWithoutConflicts };
    const answer = await ask(preview, {
      question: (isWithoutConflicts && "Undo the files without a conflict?") || (request.spareKept && "Undo what is not kept?") || (request.onlyKept && "Stage what is kept?") || question,
      verb: request.force ? `${verb} anyway` : verb,
      canSpare: preview.hasKept && !request.hunk,
      canNarrow: canNarrow && !request.onlyKept,
      canSkip: !request.file,
      isStaging: endpoint === "stage",
      reason: endpoint === "undo" && !request.change ? request.reason ?? "" : null,
    });
    if (!answer) return null;
    isWithoutConflicts ||= "files" in answer;
    request = { ...request, ...answer };
  }
}

/** Shows a preview, and resolves to what the reader adds to the request. */
function ask(preview, { question, verb, canSpare, canNarrow, canSkip, isStaging, reason }) {
  const { files, moreFiles, left, conflicts, notes, approval, hasKept, unconflicted } = preview;
  const reasonInput = reason !== null && !!approval &&
    h("input", { "data-name": "reason", value: reason, maxlength: 1000, placeholder: "Reason, for the agent (optional)", "aria-label": "Reason" });
  return new Promise((resolve) => {
    const choice = (options, answer) => button(options, () => {
      resolve(answer && reasonInput ? { ...answer, reason: reasonInput.value } : answer);
      dialog.close();
    });
    const dialog = openDialog("confirm", conflicts.length ? `${isStaging ? "Unstaged" : "Later"} work is in the way` : question,
      h("div.content", {},
        conflicts.length > 0 && [h("p", {}, "Nothing has been changed."), ...conflicts.map(conflictCard)],
        files.length > 0 && [
          h("h3", {}, `This changes ${count(files.length + moreFiles, files.some((file) => file.isFolder) ? "path" : "file")} ${isStaging ? "in git's index" : "on disk"}`),
          h("ul.list", {}, files.map((file) => h("li", {}, actionMark(file.action), fileName(file), lineCounts(file))),
            moreFiles > 0 && h("li.dim", {}, `and ${count(moreFiles, "other")}`))],
        left.length > 0 && [h("h3", {}, approval ? "It leaves alone" : "All of it is left alone"), leftList(left)],
        notes.map((note) => h("p.note.caution", {}, note)),
        hasKept && h("p.note.caution", {}, "This includes work that you have kept."),
        reasonInput,
        !!approval && !isStaging && h("p.dim", {}, "What it replaces is saved first, so this too can be taken back.")),
      h("footer", {},
        choice({ name: "cancel", label: approval || preview.forcible ? "Cancel" : "Close" }, null),
        canSpare && choice({ name: "spare", label: "Only what is not kept…" }, { spareKept: true }),
        canNarrow && choice({ name: "narrow", label: "Only what is kept…" }, { onlyKept: true }),
        canSkip && unconflicted.length > 0 && choice({ name: "others", label: `Undo the ${count(unconflicted.length, "other file")}…` }, { files: unconflicted }),
        preview.forcible && choice({ name: "force", label: "Give up the later work…", kind: "danger" }, { force: true }),
        !!approval && choice({ name: "approve", label: verb, kind: "primary" }, { approval })));
    dialog.addEventListener("close", () => resolve(null));
    dialog.querySelector(approval && !hasKept ? "[data-name=approve]" : "[data-name=cancel]").focus();
  });
}

function conflictCard({ name, text, overlaps }) {
  const version = (label, lines) => h("div", {}, h("span.dim", {}, label), h("code", {}, lines || h("span.aside", {}, "no lines")));
  return h("div.conflict", {}, h("p", {}, h("code.name", {}, name), ": ", text),
    overlaps.map(({ Line: line, Before: before, After: after, Now: now }) => h("div.overlap", {},
      version("Before the change", before), version("After it", after), version(`Now, at line ${line}`, now))));
}

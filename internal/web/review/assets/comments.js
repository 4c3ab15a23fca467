// Comments for the agent: the editor, their display beside the code, and the list that can be copied.

import { h, openDialog } from "./dom.js";
import { when } from "./format.js";
import { createButton } from "./sections.js";
import { toast } from "./toast.js";

/**
 * @typedef {object} Comment
 * @property {string} id
 * @property {string} time
 * @property {number} last the last line that it is about, counted from 1
 * @property {boolean} isOldSide
 * @property {string} location
 * @property {string} text
 * @property {string} message the location, the quoted lines and the text
 */

/**
 * Opens the comment editor. It stays open with its text if the submission fails.
 * @param {string} location
 * @param {(text: string) => Promise<boolean>} submitComment resolves to whether it succeeded
 * @param {((reason: string) => Promise<boolean>) | false} submitUndo
 */
export function openCommentEditor(location, submitComment, submitUndo) {
  const attributes = { rows: 4, maxlength: 1000, "aria-label": "Comment", autofocus: true };
  const input = /** @type {HTMLTextAreaElement} */ (h("textarea", attributes));
  /** @param {(text: string) => Promise<boolean>} submit */
  const submitWith = async (submit) => {
    if (input.value.trim() && (await submit(input.value))) dialog.close();
  };
  const dialog = openDialog(
    "comment-editor",
    `Comment on ${location}`,
    h("div.content", {}, input, h("p.dim", {}, "The agent gets this with its next prompt.")),
    h(
      "footer",
      {},
      submitUndo && createButton({ name: "undo-with-reason", label: "Undo with this reason" }, () => submitWith(submitUndo)),
      createButton({ name: "send", label: "Comment", hint: "Comment", key: "Ctrl-Enter", kind: "primary" }, () =>
        submitWith(submitComment),
      ),
    ),
  );
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submitWith(submitComment);
  });
}

/**
 * @param {Comment} comment
 * @param {(comment: Comment) => void} deleteComment
 * @param {boolean} showsLocation
 */
export function renderComment(comment, deleteComment, showsLocation = false) {
  return h(
    "div.remark",
    {},
    h("p.prompt", {}, showsLocation && h("code.name", {}, `${comment.location}\n`), comment.text),
    h("span.dim", {}, when(comment.time)),
    createButton({ name: "delete-comment", symbol: "close", hint: "Delete this comment", kind: "quiet" }, () =>
      deleteComment(comment),
    ),
  );
}

/**
 * @param {Comment[]} comments
 * @param {(comment: Comment) => void} deleteComment
 */
export function showComments(comments, deleteComment) {
  const copyAll = async () => {
    try {
      await navigator.clipboard.writeText(comments.map((comment) => comment.message).join("\n\n"));
      toast("Copied.");
    } catch (error) {
      toast(`The browser refused to copy: ${error}`, { kind: "failed" });
    }
  };
  /** @param {Comment} comment */
  const closeAndDelete = (comment) => {
    dialog.close();
    deleteComment(comment);
  };
  const dialog = openDialog(
    "comments",
    "Comments",
    h("div.content", {}, ...comments.map((comment) => renderComment(comment, closeAndDelete, true))),
    h("footer", {}, createButton({ name: "copy", label: "Copy all as text", kind: "primary" }, copyAll)),
  );
}
